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
  std::string key;  // Empty in a list.
  int line = 0;     // Of the key, or of the item.
  NodePtr node;
};

// A YAML or JSON value.
struct Node {
  enum class Kind : std::uint8_t {
    null,
    quoted,   // Text and nothing else.
    literal,  // A number or a boolean in JSON.
    plain,    // Unquoted in YAML. The reader gives it a type, so `on` and `1.10` can be text.
    list,
    mapping,
  };

  Kind kind = Kind::null;
  std::string text;
  std::vector<Child> children;
  std::size_t bytes = 0;   // No more than it takes to write it with its aliases expanded.
  std::size_t levels = 0;  // Of lists and mappings, itself included.
};

}  // namespace troupe::reading
