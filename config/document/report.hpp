#pragma once

#include <string>
#include <utility>

#include "config/problem.hpp"

namespace troupe::reading {

// A Report collects the problems of one file, so that reading goes on after the first.
class Report {
 public:
  explicit Report(std::string file) : file_(std::move(file)) {}

  void add(int line, std::string message);

  // A full report drops further problems, so callers can skip the search for advice.
  [[nodiscard]] bool is_full() const { return is_full_; }

  // Adds the problems of a file that this one refers to.
  void include(const Problems& others);

  // Returns this file's problems by line, then the included ones.
  [[nodiscard]] Problems problems() const;

  template <class T>
  [[nodiscard]] Loaded<T> result(T value) const {
    if (own_.empty() && included_.empty()) {
      return value;
    }
    return tl::make_unexpected(problems());
  }

 private:
  std::string file_;
  Problems own_;
  Problems included_;
  bool is_full_ = false;
};

}  // namespace troupe::reading
