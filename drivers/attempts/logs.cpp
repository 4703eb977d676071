#include "drivers/attempts/logs.hpp"

#include "drivers/posix/files.hpp"

namespace troupe {

LogPiece read_log(const std::filesystem::path& log, std::int64_t offset) {
  std::error_code missing;  // A log that its driver names otherwise is reached through a link.
  const Fd file = open_regular_file(std::filesystem::canonical(log, missing));
  if (!file) {
    return {.next = offset};
  }
  if (const auto size = ::lseek(file.get(), 0, SEEK_END); size < offset) {
    return {.next = size, .skipped = true};
  }
  ::lseek(file.get(), offset, SEEK_SET);
  auto bytes = read_up_to(file.get(), 1UL << 20);
  // A piece does not end within a control character, where `printable` would miss it.
  if (bytes.ends_with('\xe2')) {
    bytes += read_up_to(file.get(), 2);
  } else if (bytes.ends_with('\xc2') || bytes.ends_with("\xe2\x80") ||
             bytes.ends_with("\xe2\x81")) {
    bytes += read_up_to(file.get(), 1);
  }
  const auto next = offset + std::ssize(bytes);
  return {std::move(bytes), next};
}

std::string read_log_end(const std::filesystem::path& log, std::size_t limit) {
  const Fd file = open_regular_file(log);
  const bool is_cut = ::lseek(file.get(), -static_cast<off_t>(limit), SEEK_END) > 0;
  auto text = file ? read_up_to(file.get(), limit) : "";
  const auto first_break = text.find('\n');
  return is_cut && first_break + 1 < text.size() ? text.erase(0, first_break + 1) : text;
}

}  // namespace troupe
