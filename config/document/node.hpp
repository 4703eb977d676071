#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// `reading` holds what the loaders in config/ share. Nothing outside that folder uses it.
namespace troupe::reading {

constexpr std::size_t max_document_bytes = 4UL * 1024 * 1024;
constexpr std::size_t max_document_depth = 64;

struct Node;

// An alias shares the node of its anchor, so no expansion is ever made in memory.
using NodePtr = std::shared_ptr<const Node>;

struct Child {
  std::string key;  // The key is empty in a list.
  int line = 0;     // This is the line of the key, or of the item.
  NodePtr node;
};

// A Node is a YAML or JSON value.
struct Node {
  enum class Kind : std::uint8_t {
    null,
    quoted,   // The value is text and nothing else.
    literal,  // The value is a number or a boolean in JSON.
    // The value is unquoted in YAML. The reader gives it a type, so `on` and `1.10` can be text.
    plain,
    list,
    mapping,
  };

  Kind kind = Kind::null;
  std::string text;
  std::vector<Child> children;
  std::size_t bytes = 0;   // This is a lower bound on the node's size with its aliases expanded.
  std::size_t levels = 0;  // This is the depth of lists and mappings, including the node itself.
};

}  // namespace troupe::reading
