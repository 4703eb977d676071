#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/azure/text.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::azure {
namespace {

constexpr auto none = std::string_view::npos;
constexpr std::size_t most_ticks = 10;

std::string utf8_of(std::uint32_t code) {
  if (code < 0x80) {
    return {static_cast<char>(code)};
  }
  std::string bytes;
  std::uint32_t room = 0x3F;  // These bits fit into the first byte.
  for (; code > room; code >>= 6, room >>= 1) {
    bytes.insert(bytes.begin(), static_cast<char>(0x80 | (code & 0x3F)));
  }
  return static_cast<char>((~room << 1) | code) + bytes;
}

// Returns what `&name;` stands for, or nothing.
std::string entity(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, const char*>, 7> known{{{"amp", "&"},
                                                                           {"lt", "<"},
                                                                           {"gt", ">"},
                                                                           {"quot", "\""},
                                                                           {"apos", "'"},
                                                                           {"nbsp", " "},
                                                                           {"#160", " "}}};
  for (const auto& [word, text] : known) {
    if (word == name) {
      return text;
    }
  }
  if (!name.starts_with('#')) {
    return "";
  }
  const bool is_hex = name.starts_with("#x") || name.starts_with("#X");
  name.remove_prefix(is_hex ? 2 : 1);
  std::uint32_t code = 0;
  const auto* end = std::from_chars(name.begin(), name.end(), code, is_hex ? 16 : 10).ptr;
  const bool is_character = code > 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  // A backtick stays an entity, which cannot close the code that it is in.
  return end == name.end() && is_character && code != '`' ? utf8_of(code) : "";
}

bool is_one_of(std::string_view name, std::string_view names) {
  return names.find(fmt::format(" {} ", name)) != none;
}

class Converter {
 public:
  // Code is closed by more backticks than its text has in a row.
  explicit Converter(std::string_view html) {
    while (ticks_.size() < most_ticks && html.find(ticks_) != none) {
      ticks_ += '`';
    }
  }

  // A word joiner splits a row of backticks so long that it would close the code it is in.
  void character(std::string_view bytes) {
    const bool is_code = code_ > 0 || blocks_ > 0;
    if (is_code && bytes == "`" && out_.ends_with(std::string(most_ticks - 1, '`'))) {
      write("\u2060");
    }
    write(bytes);
  }

  // Returns whether the tag is known.
  bool tag(const std::string& name, bool opens) {
    if (name == "br") {
      write("\n");
    } else if (name == "blockquote") {
      quote(opens);
    } else if (name == "pre") {
      code_block(opens);
    } else if (is_one_of(name, " code kbd samp tt ")) {
      code_span(opens);
    } else if (is_one_of(name, " div p ul ol li table tr hr h1 h2 h3 h4 h5 h6 ")) {
      end_line();
      write(name == "li" && opens ? "- " : "");
    } else if (name == "td" || name == "th") {
      write(opens ? "" : " ");
    } else {
      return is_one_of(name, " a b i u s em strong strike del span font sub sup img tbody thead ");
    }
    return true;
  }

  std::string finish() && {
    out_.erase(out_.find_last_not_of('\n') + 1);
    return std::move(out_);
  }

 private:
  // Returns whether this enters or leaves the outermost element of its kind.
  static bool count(int& depth, bool opens) {
    const int before = std::exchange(depth, std::max(0, depth + (opens ? 1 : -1)));
    return (before == 0) != (depth == 0);
  }

  void write(std::string_view text) {
    for (const char letter : text) {
      if (letter == '\n' && code_ > 0 && blocks_ == 0) {
        out_ += ' ';
      } else {
        out_ += at_line_start() && quotes_ > 0 ? "> " : "";
        out_ += letter;
      }
    }
  }

  bool at_line_start() const { return out_.empty() || out_.back() == '\n'; }
  void end_line() { write(at_line_start() ? "" : "\n"); }

  void quote(bool opens) {
    end_line();
    if (count(quotes_, opens) && !opens) {
      write("\n");  // Without a blank line, the quote would go on.
    }
  }

  void code_block(bool opens) {
    end_line();
    if (count(blocks_, opens)) {
      write(ticks_ + "``\n");
    }
  }

  void code_span(bool opens) {
    if (count(code_, opens) && blocks_ == 0) {
      const std::string gap = ticks_.size() > 1 ? " " : "";
      write(opens ? ticks_ + gap : gap + ticks_);
    }
  }

  std::string out_;
  std::string ticks_ = "`";
  int quotes_ = 0;
  int blocks_ = 0;
  int code_ = 0;
};

// Returns the Markdown for an <img>, whose address leads a job to the attached file.
std::string image_in(std::string_view tag) {
  constexpr std::string_view attribute = " src=\"";
  const auto start = tag.find(attribute);
  const auto rest = start == none ? std::string_view() : tag.substr(start + attribute.size());
  const auto address = rest.substr(0, rest.find_first_of("\"&"));
  return reading::is_word(address, ":/?=%.+-_~") ? fmt::format("![]({})", address) : "";
}

// These two return how many bytes they took from the start of the text.
std::size_t take_tag(std::string_view html, Converter& out) {
  const auto end = html.find_first_of("<>", 1);
  if (end == none || html[end] != '>') {
    return 0;
  }
  const bool opens = html[1] != '/';
  const auto inside = html.substr(0, end).substr(opens ? 1 : 2);
  const auto name = reading::lower_case(inside.substr(0, inside.find_first_of(" \t\r\n/")));
  if (name == "img") {
    out.character(image_in(inside));
  }
  return out.tag(name, opens) ? end + 1 : 0;
}

std::size_t take_entity(std::string_view html, Converter& out) {
  constexpr std::size_t longest = 10;
  const auto end = html.substr(0, longest).find(';');
  const auto text = end == none ? "" : entity(html.substr(1, end - 1));
  out.character(text);
  return text.empty() ? 0 : end + 1;
}

}  // namespace

std::string html_to_markdown(std::string_view html) {
  Converter out(html);
  while (!html.empty()) {
    std::size_t taken = 0;
    if (html.front() == '<') {
      taken = take_tag(html, out);
    } else if (html.front() == '&') {
      taken = take_entity(html, out);
    }
    if (taken == 0) {
      out.character(html.substr(0, ++taken));
    }
    html.remove_prefix(taken);
  }
  return std::move(out).finish();
}

}  // namespace troupe::forges::azure
