#include "config/document/text.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <boost/algorithm/string/replace.hpp>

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

}  // namespace troupe::reading
