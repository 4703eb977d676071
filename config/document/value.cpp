#include "config/document/value.hpp"

#include <algorithm>

namespace troupe::reading {
namespace {

using Kind = Node::Kind;

const Node nothing;

bool check_mapping(const Value& value) {
  if (value && !value.is(Kind::mapping)) {
    value.reject("must be a mapping of keys to values");
  }
  return value.is(Kind::mapping);
}

bool contains(const Names& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

void Value::reject(std::string_view cause) const {
  report_->add(line_,
               (path_.empty() ? "the top level" : excerpt(path_)) + ' ' + std::string(cause));
}

Value Value::required(std::string_view advice) const {
  if (!*this) {
    reject("is missing; " + std::string(advice));
  }
  return *this;
}

Value Value::member(std::string_view key) const {
  const auto found = std::ranges::find(node_->children, key, &Child::key);
  return found == node_->children.end() ? child(nothing, key, line_)
                                        : child(*found->node, key, found->line);
}

std::vector<Value> Value::items() const {
  std::vector<Value> items;
  if (is(Kind::list)) {
    for (const auto& item : node_->children) {
      items.push_back(child(*item.node, '[' + std::to_string(items.size()) + ']', item.line));
    }
  } else if (*this) {
    reject(R"(must be a list; put it in [brackets], or start each item with "- ")");
  }
  return items;
}

std::vector<std::pair<std::string, Value>> Value::entries() const {
  std::vector<std::pair<std::string, Value>> entries;
  if (check_mapping(*this)) {
    for (const auto& entry : node_->children) {
      entries.emplace_back(entry.key, child(*entry.node, entry.key, entry.line));
    }
  }
  return entries;
}

Value Value::child(const Node& node, std::string_view key, int line) const {
  Value value(node, *report_);
  value.path_ = path_.empty() || is(Kind::list) ? path_ : path_ + '.';
  value.path_ += key;
  value.line_ = line;
  return value;
}

Value Fields::operator[](std::string_view key) {
  allow(key);
  return mapping_.member(key);
}

void Fields::allow(std::string_view key) {
  if (!contains(valid_, key)) {
    valid_.push_back(key);
  }
}

void Fields::forbid(std::string_view key, std::string_view cause) {
  const auto value = mapping_.member(key);
  if (forbidden_.insert(key).second && value) {
    value.reject(cause);
  }
}

void Fields::reject_unknown() const {
  for (const auto& [key, value] : mapping_.entries()) {
    if (mapping_.report_is_full()) {
      return;
    }
    if (!contains(valid_, key) && !forbidden_.contains(key)) {
      value.reject(others_.empty() ? "is an unknown key; " + suggest(key, valid_) : others_);
    }
  }
}

void read_fields(const Value& value, const std::function<void(Fields&)>& read) {
  if (check_mapping(value)) {
    Fields fields(value);
    read(fields);
    fields.reject_unknown();
  }
}

}  // namespace troupe::reading
