#include "app/console/history_file.hpp"

#include <fcntl.h>

#include "app/text/text.hpp"
#include "drivers/attempts/logs.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe::console {
namespace {

constexpr std::size_t kept_bytes = 256UL << 10;

// The file may be a link.
std::string last_entries(const std::filesystem::path& file) {
  std::error_code missing;
  return read_log_end(std::filesystem::canonical(file, missing), kept_bytes);
}

}  // namespace

InputHistory load_history(const std::filesystem::path& file) {
  InputHistory history;
  const auto text = last_entries(file);
  for (const auto line : lines_of(text)) {
    if (const auto entry = Json::parse(line, nullptr, false); entry.is_string()) {
      history.add(entry.get<std::string>());
    }
  }
  return history;
}

void save_to_history(const std::filesystem::path& file, const std::string& line) {
  const Fd fd(::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  auto text = to_text(Json(line)) + '\n';
  if (::lseek(fd.get(), 0, SEEK_END) > static_cast<off_t>(2 * kept_bytes)) {
    const auto tail = last_entries(file);
    text.insert(0, ::ftruncate(fd.get(), 0) == 0 ? tail : "");
  }
  write_all(fd.get(), text);
}

}  // namespace troupe::console
