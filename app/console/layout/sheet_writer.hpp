#pragma once

#include <string_view>
#include <utility>

#include "app/console/layout/wording.hpp"

namespace troupe::console {

constexpr int label_width = 10;

// Collects lines from top to bottom, and wraps them.
class SheetWriter {
 public:
  explicit SheetWriter(int width) : width_(width - 1) {}

  void line(const Text& text) {
    for (const auto& row : text.wrapped(width_ - 1)) {
      lines_.push_back(" " + row);
    }
  }

  void heading(std::string_view title, const Text& remark = {}) {
    lines_.emplace_back();
    line(Text(title, Tone::special) + "  " + remark);
  }

  // Adds a labelled line, unless the text is empty.
  void fact(std::string_view label, std::string_view text, Tone tone = Tone::plain) {
    beside(Text(label, Tone::faint).fitted(label_width), text, tone);
  }

  void beside(const Text& lead, std::string_view text, Tone tone = Tone::plain) {
    add_paragraph(lines_, " " + lead, text, tone, width_);
  }

  Lines take() { return std::move(lines_); }

 private:
  int width_;
  Lines lines_;
};

}  // namespace troupe::console
