#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// These functions read as much of Markdown as can be told line by line. The text must outlive what
// is read from it.
namespace troupe::reading {

struct MarkdownLine {
  std::string_view text;
  int number = 0;
  bool is_literal = false;  // The line is part of a code fence or a comment.
};

struct Markdown {
  struct Block {
    int line = 0;
    std::string closer;
  };

  std::vector<MarkdownLine> lines;
  std::optional<Block> unclosed;
};

Markdown scan_markdown(std::string_view text);

struct Heading {
  std::size_t level = 0;
  std::string_view text;
  bool is_proper = false;  // A blank follows the hashes.
};

std::optional<Heading> heading_of(const MarkdownLine& line);

// A Bullet is a line "- key: value".
struct Bullet {
  std::string key;  // The key is in lower case, with dashes between its words.
  std::string_view value;
};

std::optional<Bullet> bullet_of(const MarkdownLine& line);

// Returns the words in lower case. Whatever is not ASCII counts as a letter.
std::vector<std::string> words_of(std::string_view text);

}  // namespace troupe::reading
