#pragma once

#include <string>
#include <utility>

#include "config/problem.hpp"

namespace troupe::reading {

// Collects the problems of one file, so that reading goes on after the first.
class Report {
 public:
  explicit Report(std::string file) : file_(std::move(file)) {}

  void add(int line, std::string message);

  // Further problems would be dropped, so they are not worth the search for advice.
  [[nodiscard]] bool is_full() const { return is_full_; }

  // Takes on the problems of a file that this one refers to.
  void include(const Problems& others);

  // This file's problems by line, then the included ones.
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
