#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <tl/expected.hpp>

namespace troupe {

// A Command is a slash command and its arguments, without the slash. The config and the runner both
// make one through `parse`, so what loads is never refused later for its form.
class Command {
 public:
  // The error completes the sentence "command ...".
  static tl::expected<Command, std::string> parse(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string name() const { return text_.substr(0, text_.find(' ')); }

  // Returns exactly what the agent receives.
  [[nodiscard]] std::string prompt() const { return '/' + text_; }

  friend bool operator==(const Command&, const Command&) = default;

 private:
  explicit Command(std::string text) : text_(std::move(text)) {}

  std::string text_;
};

}  // namespace troupe
