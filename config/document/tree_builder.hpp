#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/document/node.hpp"
#include "config/document/report.hpp"

namespace troupe::reading {

// A TreeBuilder makes a tree from a parser's events, and enforces the limits. An event that returns
// false has reported why, and must be the last.
class TreeBuilder {
 public:
  using Anchor = std::size_t;  // 0 means no anchor.

  explicit TreeBuilder(Report& report) : report_(&report) {}

  // In a mapping, keys and values take turns.
  bool scalar(Node::Kind kind, std::string text, int line, Anchor anchor = 0);
  bool alias(Anchor anchor, int line);
  bool open(Node::Kind kind, int line, Anchor anchor = 0);
  bool close();

  // The root is a null node if there were no events.
  [[nodiscard]] NodePtr root() const { return root_; }

 private:
  struct Frame {
    Node node;
    int line = 0;
    Anchor anchor = 0;
    std::optional<Child> key;   // This key waits for its value.
    std::vector<Child> merges;  // These are the values of `<<`.
  };

  bool attach(NodePtr node, int line, Anchor anchor);
  bool add_to_mapping(Frame& frame, NodePtr node, int line);
  void settle_keys(Frame& frame);
  bool within_limits(std::size_t bytes, std::size_t levels, int line);
  bool stop(int line, std::string message);

  Report* report_;
  std::vector<Frame> open_;
  std::map<Anchor, NodePtr> anchors_;
  std::size_t bytes_ = 0;
  NodePtr root_ = std::make_shared<const Node>();
};

}  // namespace troupe::reading
