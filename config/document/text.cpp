#include "config/document/text.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/utf.hpp>

#include "config/document/node.hpp"

namespace troupe::reading {
namespace {

namespace fs = std::filesystem;

std::string with_unix_line_ends(std::string_view text) {
  auto clean = boost::replace_all_copy(std::string(text), "\r\n", "\n");
  std::ranges::replace(clean, '\r', '\n');
  return clean;
}

tl::expected<std::string, std::string> read_start(const fs::path& file, std::uintmax_t limit) {
  std::error_code error;
  if (!fs::is_regular_file(file, error)) {
    return tl::make_unexpected(error ? error.message() : "it is not a regular file");
  }
  std::string bytes(std::min(fs::file_size(file, error), limit), '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  if (!stream.is_open() || stream.bad()) {
    return tl::make_unexpected(std::generic_category().message(errno));
  }
  bytes.resize(static_cast<std::size_t>(stream.gcount()));
  return bytes;
}

}  // namespace

std::optional<std::string> decode_text(std::string_view bytes, Report& report) {
  if (bytes.size() > max_document_bytes) {
    report.add(0, "the text is larger than the limit of 4 MiB");
    return std::nullopt;
  }
  constexpr std::string_view byte_order_mark = "\ufeff";
  bytes.remove_prefix(bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  auto text = with_unix_line_ends(bytes);
  if (const auto valid = valid_utf8_bytes(text); valid < text.size()) {
    report.add(line_at(text, valid), "the text is not valid UTF-8; save it as UTF-8");
    return std::nullopt;
  }
  if (const auto nul = text.find('\0'); nul != std::string::npos) {
    report.add(line_at(text, nul), "the text holds a NUL byte; save it as plain UTF-8");
    return std::nullopt;
  }
  return text;
}

std::optional<std::string> load_text(const fs::path& file, Report& report) {
  const auto bytes = read_start(file, max_document_bytes + 1);
  if (!bytes) {
    report.add(0, "cannot read the file: " + bytes.error());
    return std::nullopt;
  }
  return decode_text(*bytes, report);
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type() != fs::file_type::not_found;
}

std::size_t valid_utf8_bytes(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::size_t valid = 0;
  const auto* next = text.begin();
  while (utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.end()))) {
    valid = static_cast<std::size_t>(next - text.begin());
  }
  return valid;
}

std::size_t count_characters(std::string_view utf8) {
  return static_cast<std::size_t>(
      std::ranges::count_if(utf8, boost::locale::utf::utf_traits<char>::is_lead));
}

int line_at(std::string_view text, std::size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const auto end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string with_ordinary_blanks(std::string_view text) {
  return boost::replace_all_copy(std::string(text), no_break_space, " ");
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = is_letter(c) ? static_cast<char>(c | 0x20) : c;
  }
  return lower;
}

bool is_word(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return is_letter(c) || is_digit(c) || punctuation.find(c) != std::string_view::npos;
  });
}

}  // namespace troupe::reading
