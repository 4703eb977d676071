#include "actors/publisher/markdown_parts.hpp"

#include <algorithm>
#include <ranges>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "messages/text/strings.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_listed = 20;
constexpr std::size_t max_backticks = 80;  // GitHub starts no code with a longer run.
constexpr std::size_t max_line_bytes = 4096;
constexpr std::size_t max_quoted_bytes = 128UL << 10;  // This bounds the time that parsing takes.
constexpr std::string_view shortened_notice = "(Shortened. `troupe show` has the rest.)\n\n";

}  // namespace

std::string_view start_of(std::string_view text, std::size_t bytes) {
  return text.substr(0, reading::valid_utf8_bytes(text.substr(0, bytes)));
}

// Code that is cut off may turn into prose, so the report is cut first and defused afterwards.
std::string quotation(std::string_view report, std::size_t room, PostedIn place) {
  auto bytes = std::min({report.size(), room, max_quoted_bytes});
  while (bytes > 0) {
    auto kept = bytes < report.size() ? start_of(report, bytes) : report;
    const bool is_cut = kept.size() < report.size();
    if (const auto end = kept.rfind('\n'); is_cut && end != kept.npos && end + 200 > kept.size()) {
      kept = kept.substr(0, end);  // Half of a command could do harm to whoever copies it.
    }
    auto quote = defused_quote(kept, place).append(is_cut ? shortened_notice : "");
    if (quote.size() <= room) {
      return quote;
    }
    bytes = std::min(bytes - 1, kept.size() * room / quote.size());
  }
  return "";
}

// Only whole lines are dropped, since no code in Troupe's own text spans two.
std::string shortened(std::string text, std::size_t bytes) {
  if (text.size() <= bytes) {
    return text;
  }
  if (bytes < shortened_notice.size() + 2) {
    return "";
  }
  text.erase(text.rfind('\n', bytes - shortened_notice.size() - 2) + 1);
  return text.append("\n").append(shortened_notice);
}

std::string line_of(std::string_view start, std::string_view text, PostedIn place) {
  const auto kept = start_of(text, max_line_bytes);
  return defused_markdown(
      fmt::format("{}{}{}\n", start, on_one_line(kept), kept.size() < text.size() ? "…" : ""),
      place);
}

std::string as_code(std::string_view name) {
  std::string shown;
  while (!name.empty()) {
    const auto valid = name.substr(0, reading::valid_utf8_bytes(name));
    const std::string_view plain(valid.begin(), std::ranges::find_if(valid, reading::is_control));
    shown += plain.empty() ? fmt::format("\\x{:02x}", static_cast<unsigned char>(name.front()))
                           : std::string(plain);
    name.remove_prefix(std::max(plain.size(), 1UL));
  }
  if (shown.find(std::string(max_backticks, '`')) != std::string::npos) {
    boost::replace_all(shown, "`", "\\x60");
  }
  std::string ticks = "`";
  while (shown.find(ticks) != std::string::npos) {
    ticks += '`';
  }
  // Markdown takes one space off each end of code that has one at both.
  const bool is_padded = ticks.size() > 1 || (shown.starts_with(' ') && shown.ends_with(' '));
  return fmt::format("{0}{1}{2}{1}{0}", ticks, is_padded ? " " : "", shown);
}

std::string fenced(const std::string& text, std::string_view language) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) {
    fence += fence;
  }
  return fmt::format("{0}{3}\n{1}{2}{0}\n\n", fence, text,
                     text.empty() || text.ends_with('\n') ? "" : "\n", language);
}

// A text with a fence is quoted, since a fence that is left open would take in whatever follows.
std::string prose(std::string_view markdown, std::size_t room) {
  const bool is_plain = markdown.size() <= std::min(room, max_quoted_bytes) &&
                        markdown.find("```") == std::string_view::npos &&
                        markdown.find("~~~") == std::string_view::npos;
  auto text =
      is_plain ? defused_markdown(reading::trim(markdown), PostedIn::markdown) + "\n\n" : "";
  return is_plain && text.size() <= room ? text : quotation(markdown, room, PostedIn::markdown);
}

std::string list_of(std::string_view heading, const std::vector<std::string>& items, PostedIn place,
                    std::size_t unlisted) {
  std::string text;
  for (const auto& item : items | std::views::take(max_listed)) {
    text += line_of("- ", item, place);
  }
  if (items.size() > max_listed) {
    text += fmt::format("- and {} more\n", items.size() + unlisted - max_listed);
  }
  return items.empty() ? "" : fmt::format("{}\n\n{}\n", heading, text);
}

std::string list_of_names(std::string_view heading, std::vector<std::string> names, PostedIn place,
                          std::size_t unlisted) {
  std::ranges::transform(names, names.begin(), as_code);
  return list_of(heading, names, place, unlisted);
}

}  // namespace troupe
