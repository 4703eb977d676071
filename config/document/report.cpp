#include "config/document/report.hpp"

#include <algorithm>

namespace troupe::reading {

void Report::add(int line, std::string message) {
  constexpr std::size_t max_problems = 200;
  if (own_.size() == max_problems) {
    is_full_ = true;
    return;
  }
  own_.push_back({.file = file_, .line = line, .message = std::move(message)});
}

void Report::include(const Problems& others) {
  included_.insert(included_.end(), others.begin(), others.end());
}

Problems Report::problems() const {
  auto all = own_;
  std::ranges::stable_sort(all, {}, &Problem::line);
  if (is_full_) {
    all.push_back({.file = file_, .message = "there are more problems than these"});
  }
  all.insert(all.end(), included_.begin(), included_.end());
  return all;
}

}  // namespace troupe::reading
