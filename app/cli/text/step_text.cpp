#include "app/cli/text/step_text.hpp"

#include <utility>

#include <fmt/format.h>

#include "app/cli/text/table.hpp"
#include "app/text/text.hpp"
#include "messages/text/strings.hpp"

namespace troupe {

std::string steps_text(const Activity& steps) {
  std::string text;
  for (const auto& step : steps) {
    if (step.kind == ActivityEntry::Kind::printed) {
      text += step.text + '\n';
    } else if (const auto words = console::trimmed(step.text); !words.empty()) {
      auto label = name_of(step.kind);
      for (const auto line : reading::split(words, '\n')) {
        text += line.empty() ? "\n" : fmt::format("{:8}{}\n", std::exchange(label, ""), line);
      }
    }
  }
  return text;
}

std::string brief_steps_text(const Activity& steps, std::optional<int> width) {
  constexpr int width_without_terminal = 200;
  std::string text;
  for (const auto& step : steps) {
    const auto words = console::trimmed(step.text);
    if (step.kind != ActivityEntry::Kind::result && !words.empty()) {
      const auto label = step.kind == ActivityEntry::Kind::printed
                             ? "| "
                             : fmt::format("{:6}", name_of(step.kind));
      text +=
          cut_line(fmt::format("  {}{}", label, words), width.value_or(width_without_terminal)) +
          '\n';
    }
  }
  return text;
}

}  // namespace troupe
