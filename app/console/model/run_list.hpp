#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "app/console/model/protocol.hpp"

namespace troupe::console {

// Words that must all occur in a row, in any case.
class Filter {
 public:
  explicit Filter(std::string_view text = "");

  [[nodiscard]] bool admits(std::string_view row) const;

  // Removes and returns the first word that names a state, so that the node can filter by it.
  std::string take_state();

  [[nodiscard]] std::string text() const;

 private:
  std::vector<std::string> words_;
};

// One row of a table.
struct Item {
  std::string key;
  std::string branch;  // The lines that join it to its tree.
};

struct TreeRow {
  std::string key;
  std::string parent;
};

// Puts each row under its parent if that is in the list, and keeps the order of siblings.
std::vector<Item> as_trees(const std::vector<TreeRow>& tree_rows);

// A live window on the newest runs, which grows downwards a page at a time.
class RunList {
 public:
  static constexpr std::size_t capacity = 5000;

  void set_filter(std::string_view text);
  void take(const LiveRuns& live);
  void take(const OlderRuns& older);

  // Running families come first, and then the newest.
  [[nodiscard]] std::vector<Item> items() const;

  [[nodiscard]] const std::map<std::string, RunRecord>& known() const { return runs_; }
  [[nodiscard]] const std::string& state() const { return state_; }
  [[nodiscard]] const std::string& search() const { return search_; }
  [[nodiscard]] bool is_straggler(const std::string& id) const;

  // Returns the request for the next page, unless there is none or the list is full.
  [[nodiscard]] std::optional<Older> older() const;
  [[nodiscard]] bool is_loaded() const { return loaded_; }
  [[nodiscard]] bool is_whole() const { return whole_; }

 private:
  [[nodiscard]] bool admits(const RunRecord& run) const;
  void start_over(const RunPage& newest);

  std::string state_;
  std::string search_;
  std::map<std::string, RunRecord> runs_;

  std::set<std::string> newest_;  // These ids were on the first page at the last poll.
  Older next_;

  bool loaded_ = false;
  bool whole_ = false;
};

}  // namespace troupe::console
