#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace troupe {

// A LineSplitter cuts a stream into lines at LF alone, since JSON may hold U+2028 unescaped.
class LineSplitter {
 public:
  // A line longer than `max_line` is dropped whole.
  explicit LineSplitter(std::size_t max_line) : max_line_(max_line) {}

  void feed(std::string_view chunk, const auto& on_line) {
    for (auto end = chunk.find('\n'); end != std::string_view::npos; end = chunk.find('\n')) {
      append(chunk.substr(0, end));
      if (!overlong_) {
        on_line(std::string_view(line_));
      }
      line_.clear();
      overlong_ = false;
      chunk.remove_prefix(end + 1);
    }
    append(chunk);
  }

 private:
  void append(std::string_view part) {
    overlong_ = overlong_ || line_.size() + part.size() > max_line_;
    if (!overlong_) {
      line_.append(part);
    }
  }

  std::size_t max_line_;
  std::string line_;
  bool overlong_ = false;
};

}  // namespace troupe
