#include "app/console/reading/activity.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include <fmt/core.h>

#include "app/console/model/text.hpp"
#include "app/console/reading/lenient.hpp"
#include "drivers/posix/files.hpp"

namespace troupe::console {
namespace {

using Kind = Deed::Kind;
using Deeds = std::vector<Deed>;

constexpr std::size_t max_deed_bytes = 2000;

// pi's records that say nothing new, by the start of their type.
constexpr auto quiet_types = std::to_array<std::string_view>(
    {"response", "agent_", "turn_", "message_", "tool_execution_", "queue_update", "entry_appended",
     "session", "thinking_level", "compaction_", "auto_retry_", "summarization_", "extension_"});

std::string shortened(std::string_view text) {
  if (text.size() <= max_deed_bytes) {
    return std::string(text);
  }
  auto glyphs = widen(text.substr(0, max_deed_bytes));
  glyphs.back() = L'…';  // It may be half a character.
  return narrow(glyphs);
}

std::string words_in(const View& message) {
  std::string text;
  for (const auto& block : field(message, "content")) {
    text += text_in(block, "text");
  }
  return std::string(trimmed(text));
}

std::string call_text(const View& event) {
  const auto& arguments = field(event, "args");
  auto text = text_in(event, "toolName");
  if (text == "bash") {
    return text_in(arguments, "command");
  }
  for (const char* key : {"pattern", "path"}) {
    if (const auto value = text_in(arguments, key); !value.empty()) {
      text += ' ' + value;
    }
  }
  return text;
}

Deeds message_deeds(const View& message) {
  if (text_in(message, "role") != "assistant") {
    return {};
  }
  return {{Kind::said, words_in(message)}, {Kind::error, text_in(message, "errorMessage")}};
}

Deeds deeds_of(std::string_view line) {
  const auto event = line.starts_with('{') ? View::parse(line, nullptr, false) : View();
  const auto type = text_in(event, "type");
  if (type == "message_end") {
    return message_deeds(field(event, "message"));
  }
  if (type == "tool_execution_start") {
    return {{Kind::ran, call_text(event)}};
  }
  if (type == "tool_execution_end") {
    return {
        {flag_in(event, "isError") ? Kind::error : Kind::result, words_in(field(event, "result"))}};
  }
  if (type == "extension_error") {
    return {{Kind::error, text_in(event, "error")}};
  }
  if (std::ranges::any_of(quiet_types, [&](auto start) { return type.starts_with(start); })) {
    return {};
  }
  return {{Kind::printed, std::string(line)}};
}

}  // namespace

std::string read_tail(const std::filesystem::path& file, std::size_t limit) {
  std::error_code missing;
  const Fd fd = open_regular_file(std::filesystem::canonical(file, missing));
  // One byte more tells whether the first line is whole. In a shorter file, this fails.
  if (::lseek(fd.get(), -static_cast<off_t>(limit) - 1, SEEK_END) < 0) {
    return read_up_to(fd.get(), limit);
  }
  return std::string(tail_of(read_up_to(fd.get(), limit + 1), limit));
}

std::vector<Deed> deeds_in(std::string_view log) {
  auto lines = lines_of(log);
  if (!log.ends_with('\n') && !lines.empty() && lines.back().starts_with("{\"type\":")) {
    lines.pop_back();  // An event that is still being written.
  }
  Deeds backwards;
  for (auto line = lines.rbegin(); line != lines.rend() && backwards.size() < max_deeds; ++line) {
    auto deeds = deeds_of(*line);
    std::ranges::reverse(deeds);
    for (const auto& [kind, text] : deeds) {
      if (!text.empty()) {
        backwards.push_back({kind, shortened(text)});
      }
    }
  }
  return {std::make_move_iterator(backwards.rbegin()), std::make_move_iterator(backwards.rend())};
}

}  // namespace troupe::console
