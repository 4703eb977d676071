#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/document/node.hpp"
#include "config/document/report.hpp"
#include "messages/text/wording.hpp"

namespace troupe::reading {

// A Value is a place in a document. It may be empty: a missing key and a null read the same, and
// reading either gives nothing and reports nothing. The tree and the report must outlive it.
class Value {
 public:
  Value(const Node& root, Report& report) : node_(&root), report_(&report) {}

  explicit operator bool() const { return node_->kind != Node::Kind::null; }
  [[nodiscard]] const Node& node() const { return *node_; }
  [[nodiscard]] bool is(Node::Kind kind) const { return node_->kind == kind; }
  [[nodiscard]] bool is_empty() const { return node_->children.empty() && node_->text.empty(); }
  [[nodiscard]] int line() const { return line_; }

  // Reports a problem with this value. `cause` completes a sentence such as "triggers[0].run.flow
  // ...".
  void reject(std::string_view cause) const;

  [[nodiscard]] bool report_is_full() const { return report_->is_full(); }

  // Reports a missing value, with advice on what to put there.
  [[nodiscard]] Value required(std::string_view advice) const;

  [[nodiscard]] Value member(std::string_view key) const;

  // `items` reports a value that is not a list, and `entries` one that is not a mapping.
  [[nodiscard]] std::vector<Value> items() const;
  [[nodiscard]] std::vector<std::pair<std::string, Value>> entries() const;

 private:
  [[nodiscard]] Value child(const Node& node, std::string_view key, int line) const;

  const Node* node_;
  Report* report_;
  std::string path_;
  int line_ = 1;
};

// Fields reads a mapping with fixed keys. Asking for a key is what makes it valid.
class Fields {
 public:
  explicit Fields(Value mapping) : mapping_(std::move(mapping)) {}

  [[nodiscard]] const Value& whole() const { return mapping_; }
  Value operator[](std::string_view key);

  // Accepts a key that is read elsewhere.
  void allow(std::string_view key);

  // Rejects a key that is known but wrong here. Only the first cause is reported.
  void forbid(std::string_view key, std::string_view cause);

  // Replaces "is an unknown key" for the keys that nobody asks for.
  void explain_others(std::string_view cause) { others_ = cause; }

  void reject_unknown() const;

 private:
  Value mapping_;
  Names valid_;
  std::string_view others_;
  std::set<std::string_view> forbidden_;
};

// Calls `read` if the value is a mapping, then reports the keys that it did not ask for.
void read_fields(const Value& value, const std::function<void(Fields&)>& read);

}  // namespace troupe::reading
