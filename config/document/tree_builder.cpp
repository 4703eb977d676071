#include "config/document/tree_builder.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "messages/text/wording.hpp"

namespace troupe::reading {
namespace {

using Kind = Node::Kind;

bool is_merge_key(const Node& key) { return key.kind == Kind::plain && key.text == "<<"; }

}  // namespace

bool TreeBuilder::scalar(Kind kind, std::string text, int line, Anchor anchor) {
  if (text.find('\0') != std::string::npos) {
    report_->add(line, "a value holds a NUL, a control character that no job can take; remove it");
  }
  const auto bytes = text.size() + 1;
  Node node{.kind = kind, .text = std::move(text), .bytes = bytes};
  return within_limits(bytes, 0, line) &&
         attach(std::make_shared<const Node>(std::move(node)), line, anchor);
}

bool TreeBuilder::alias(Anchor anchor, int line) {
  const auto target = anchors_.find(anchor);
  if (target == anchors_.end()) {
    return stop(line, "an alias refers to the value that it is part of; remove the alias");
  }
  const auto& node = target->second;
  return within_limits(node->bytes, node->levels, line) && attach(node, line, 0);
}

bool TreeBuilder::open(Kind kind, int line, Anchor anchor) {
  if (!within_limits(1, 1, line)) {
    return false;
  }
  open_.push_back(
      {.node = {.kind = kind, .bytes = 1, .levels = 1}, .line = line, .anchor = anchor});
  return true;
}

bool TreeBuilder::close() {
  auto frame = std::move(open_.back());
  open_.pop_back();
  if (frame.node.kind == Kind::mapping) {
    settle_keys(frame);
  }
  return attach(std::make_shared<const Node>(std::move(frame.node)), frame.line, frame.anchor);
}

bool TreeBuilder::attach(NodePtr node, int line, Anchor anchor) {
  if (anchor != 0) {
    anchors_[anchor] = node;
  }
  if (open_.empty()) {
    root_ = std::move(node);
    return true;
  }
  auto& parent = open_.back();
  parent.node.bytes += node->bytes;
  parent.node.levels = std::max(parent.node.levels, node->levels + 1);
  if (parent.node.kind == Kind::mapping) {
    return add_to_mapping(parent, std::move(node), line);
  }
  parent.node.children.push_back({.line = line, .node = std::move(node)});
  return true;
}

bool TreeBuilder::add_to_mapping(Frame& frame, NodePtr node, int line) {
  if (!frame.key) {
    if (node->kind != Kind::plain && node->kind != Kind::quoted) {
      return stop(line, "a key must be text; put quotes around text that starts with { or [");
    }
    frame.key = {.key = node->text, .line = line, .node = node};
    return true;
  }
  auto entry = *std::exchange(frame.key, std::nullopt);
  auto& entries = is_merge_key(*entry.node) ? frame.merges : frame.node.children;
  entry.node = std::move(node);
  entries.push_back(std::move(entry));
  return true;
}

// A mapping's own keys win over merged ones, and an earlier merge over a later one.
void TreeBuilder::settle_keys(Frame& frame) {
  std::map<std::string_view, int> lines;
  for (const auto& entry : frame.node.children) {
    if (const auto [first, is_new] = lines.emplace(entry.key, entry.line); !is_new) {
      report_->add(entry.line, "the key " + quote(entry.key) + " is repeated; it is also on line " +
                                   std::to_string(first->second) + ", so keep only one");
    }
  }
  std::vector<Child> merged;
  for (const auto& merge : frame.merges) {
    const auto sources = merge.node->kind == Kind::list ? merge.node->children : std::vector{merge};
    for (const auto& source : sources) {
      if (source.node->kind != Kind::mapping) {
        report_->add(merge.line, "<< merges only mappings; give it the alias of one");
        continue;
      }
      std::ranges::copy_if(source.node->children, std::back_inserter(merged),
                           [&](const Child& entry) { return lines.emplace(entry.key, 0).second; });
    }
  }
  std::ranges::move(merged, std::back_inserter(frame.node.children));
}

bool TreeBuilder::within_limits(std::size_t bytes, std::size_t levels, int line) {
  bytes_ += bytes;
  if (bytes_ > max_document_bytes) {
    return stop(line, "with its aliases expanded, the text is larger than the limit of 4 MiB");
  }
  if (open_.size() + levels > max_document_depth) {
    return stop(line, "values are nested deeper than the limit of 64 levels");
  }
  return true;
}

bool TreeBuilder::stop(int line, std::string message) {
  report_->add(line, std::move(message));
  return false;
}

}  // namespace troupe::reading
