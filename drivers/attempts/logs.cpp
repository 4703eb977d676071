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
  // A piece never ends in the first byte of a control character, where `printable` would miss it.
  if (bytes.ends_with('\xc2')) {
    bytes += read_up_to(file.get(), 1);
  }
  const auto next = offset + std::ssize(bytes);
  return {std::move(bytes), next};
}

}  // namespace troupe
