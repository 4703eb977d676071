#include "config/document/markdown.hpp"

#include <algorithm>

#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

constexpr std::string_view comment_end = "-->";

// Returns an empty string for a line that is indented far enough to be code.
std::string_view markup_of(std::string_view line) {
  const auto indent = line.find_first_not_of(' ');
  return indent > 3 || line[indent] == '\t' ? "" : trim(line);
}

std::size_t leading(char mark, std::string_view text) {
  return std::min(text.find_first_not_of(mark), text.size());
}

// Returns the text that ends the fence or the comment that this line leaves open.
std::optional<std::string> closer_for(std::string_view line) {
  const auto markup = markup_of(line);
  const auto fence = markup.substr(0, std::max(leading('`', markup), leading('~', markup)));
  const bool is_inline = fence.starts_with('`') && markup.rfind('`') >= fence.size();
  if (fence.size() >= 3 && !is_inline) {
    return std::string(fence);
  }
  if (markup.starts_with("<!--") && markup.find(comment_end) == std::string_view::npos) {
    return std::string(comment_end);
  }
  return std::nullopt;
}

bool closes(std::string_view line, std::string_view closer) {
  if (closer == comment_end) {
    return line.find(closer) != std::string_view::npos;
  }
  const auto markup = markup_of(line);
  return markup.starts_with(closer) && leading(closer.front(), markup) == markup.size();
}

}  // namespace

Markdown scan_markdown(std::string_view text) {
  Markdown markdown;
  auto& open = markdown.unclosed;
  int number = 0;
  for (const auto line : split(text, '\n')) {
    markdown.lines.push_back({line, ++number, open.has_value()});
    if (open && closes(line, open->closer)) {
      open.reset();
    } else if (const auto closer = open ? std::nullopt : closer_for(line)) {
      open = {number, *closer};
    }
  }
  return markdown;
}

std::optional<Heading> heading_of(const MarkdownLine& line) {
  const auto markup = markup_of(line.text);
  const auto level = leading('#', markup);
  if (line.is_literal || level == 0) {
    return std::nullopt;
  }
  const auto rest = markup.substr(level);
  return Heading{.level = level, .text = trim(rest), .is_proper = is_blank(rest.substr(0, 1))};
}

std::optional<Bullet> bullet_of(const MarkdownLine& line) {
  const auto markup = trim(line.text);
  const auto colon = markup.find(':');
  if (line.is_literal || markup.find_first_of("-*+") != 0 || colon == std::string_view::npos) {
    return std::nullopt;
  }
  auto key = lower_case(trim(markup.substr(1, colon - 1)));
  std::erase(key, '*');  // The key may be bold, with or without its colon.
  std::ranges::replace_if(key, [](char c) { return c == ' ' || c == '_'; }, '-');
  const auto rest = markup.substr(colon + 1);
  return Bullet{std::move(key), trim(rest.substr(leading('*', rest)))};
}

std::vector<std::string> words_of(std::string_view text) {
  auto spaced = lower_case(text);
  std::ranges::replace_if(
      spaced, [](char c) { return !is_letter(c) && !is_digit(c) && (c & 0x80) == 0; }, ' ');
  std::vector<std::string> words;
  for (const auto word : split(spaced, ' ')) {
    if (!word.empty()) {
      words.emplace_back(word);
    }
  }
  return words;
}

}  // namespace troupe::reading
