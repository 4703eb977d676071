#pragma once

#include <ranges>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "drivers/workspace/paths.hpp"

namespace troupe::layers {

// Remarks collects the sentences of a record's message, and drops repeats.
class Remarks {
 public:
  Remarks() = default;
  explicit Remarks(std::string text) : text_(std::move(text)) {}

  void say(const std::string& sentence) {
    if (text_.find(sentence) == std::string::npos) {
      text_ += (text_.empty() ? "" : " ") + sentence;
    }
  }

  // Returns as many of the paths as a record lists, and adds a remark if there are more.
  std::vector<std::string> listed(const Paths& paths, std::string_view what) {
    constexpr std::size_t max_listed = 1000;
    if (paths.size() > max_listed) {
      say(fmt::format("Only the first {} of {} {} are listed.", max_listed, paths.size(), what));
    }
    return {paths.begin(), std::ranges::next(paths.begin(), max_listed, paths.end())};
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

// Returns "a.txt", or "a.txt and 2 more".
inline std::string first_of(const Paths& paths) {
  return paths.size() == 1 ? *paths.begin()
                           : fmt::format("{} and {} more", *paths.begin(), paths.size() - 1);
}

}  // namespace troupe::layers
