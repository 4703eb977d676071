#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace troupe {

// DiffLines knows which lines of the new files a unified diff shows, since only those can have a
// remark.
class DiffLines {
 public:
  struct Line {
    std::string_view old_path;
    std::optional<int> old_line;  // Only a line that has not changed has this.
    std::string_view hunk;        // This is the line's hunk, from its header down to the line.
  };

  // The text must outlive this object. A file whose name git has to quote is left out.
  explicit DiffLines(std::string_view diff);

  [[nodiscard]] std::optional<Line> find(const std::string& path, int line) const;

 private:
  std::map<std::pair<std::string_view, int>, Line> lines_;
};

}  // namespace troupe
