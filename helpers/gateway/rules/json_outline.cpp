#include "helpers/gateway/rules/json_outline.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <optional>
#include <string>

namespace troupe::gateway {
namespace {

constexpr std::size_t kept_string_bytes = 256;
constexpr int max_depth = 128;
constexpr std::size_t max_values = 500'000;

struct Outline {
  std::string text;
  std::size_t members = 0;
};

// This is a table for speed, since every byte of every request is looked up.
constexpr auto plain_bytes = [] {
  std::array<bool, 256> table{};
  std::fill(table.begin() + ' ', table.begin() + 0x80, true);
  table['"'] = table['\\'] = false;
  return table;
}();

bool is_plain(char byte) { return plain_bytes[static_cast<unsigned char>(byte)]; }

// Returns the length of the escape that `text` starts with, or 0 if that is malformed.
std::size_t escape_length(std::string_view text) {
  if (text.size() >= 6 && text[1] == 'u') {
    const auto is_hex = [](unsigned char digit) { return std::isxdigit(digit) != 0; };
    return std::ranges::all_of(text.substr(2, 4), is_hex) ? 6 : 0;
  }
  constexpr std::string_view letters = R"(n"\t/rbf)";
  return text.size() >= 2 && std::ranges::find(letters, text[1]) != letters.end() ? 2 : 0;
}

// Returns the length of a multi-byte character, or 0 if it is malformed. Overlong forms could hide
// a quote.
std::size_t utf8_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) {
    return 0;
  }
  const auto second = static_cast<unsigned char>(text[1]);
  const bool overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
  const bool no_character = (lead == 0xed && second >= 0xa0) || (lead == 0xf4 && second >= 0x90);
  const auto continues = [](unsigned char byte) { return (byte & 0xc0U) == 0x80; };
  const bool is_whole = std::ranges::all_of(text.substr(1, length - 1), continues);
  return is_whole && !overlong && !no_character ? length : 0;
}

// Returns the length of a string's content. `text` starts after the opening quote.
std::optional<std::size_t> string_length(std::string_view text) {
  auto rest = text;
  while (true) {
    rest = {std::find_if_not(rest.begin(), rest.end(), [](char byte) { return is_plain(byte); }),
            rest.end()};
    if (rest.empty()) {
      return std::nullopt;
    }
    if (rest[0] == '"') {
      return text.size() - rest.size();
    }
    const auto length = rest[0] == '\\' ? escape_length(rest) : utf8_length(rest);
    if (length == 0) {
      return std::nullopt;
    }
    rest.remove_prefix(length);
  }
}

// A long string keeps only its plain start, so that the cut splits no character or escape. The
// dots keep it from passing for a shorter string.
void append_shortened(std::string& out, std::string_view content) {
  if (content.size() <= kept_string_bytes) {
    out.append(content);
  } else {
    const auto start = content.substr(0, kept_string_bytes);
    out.append(start.begin(), std::ranges::find_if_not(start, is_plain)).append("...");
  }
}

Checked<Outline> outline_of(std::string_view text) {
  Outline outline;
  int depth = 0;
  std::size_t values = 0;
  while (!text.empty()) {
    const char next = text.front();
    text.remove_prefix(1);
    outline.text += next;
    switch (next) {
      case '{':
      case '[':
        ++depth;
        ++values;
        break;
      case '}':
      case ']': --depth; break;
      case ',': ++values; break;
      case ':': ++outline.members; break;
      // The parser would stop there.
      case '\0': return reject(400, "the request holds a zero byte");
      case '"': {
        const auto length = string_length(text);
        if (!length) {
          return reject(400, "the request holds a string that is not JSON in UTF-8");
        }
        append_shortened(outline.text, text.substr(0, *length));
        outline.text += '"';
        text.remove_prefix(*length + 1);
        break;
      }
      default: break;
    }
    if (depth > max_depth || values > max_values) {
      return reject(400, "the request is nested too deeply, or has too many values");
    }
  }
  return outline;
}

std::size_t count_members(const Json& value) {
  if (!value.is_structured()) {
    return 0;
  }
  std::size_t count = value.is_object() ? value.size() : 0;
  for (const auto& part : value) {
    count += count_members(part);
  }
  return count;
}

}  // namespace

Checked<Json> read_outline(std::string_view text) {
  const auto outline = outline_of(text);
  if (!outline) {
    return tl::unexpected(outline.error());
  }
  auto json = Json::parse(outline->text, nullptr, false);
  if (!json.is_object()) {
    return reject(400, "the request is not a JSON object");
  }
  if (count_members(json) != outline->members) {
    return reject(400, "the request repeats a key in one object");
  }
  return Checked<Json>(tl::in_place, std::move(json));
}

}  // namespace troupe::gateway
