#include "app/console/history_file.hpp"

#include <fcntl.h>

#include "app/console/model/text.hpp"
#include "app/console/reading/activity.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe::console {
namespace {

constexpr std::size_t kept_bytes = 256UL << 10;

std::filesystem::path file_in(const std::filesystem::path& state) {
  return state / "console.history";
}

}  // namespace

InputHistory load_history(const std::filesystem::path& state) {
  InputHistory history;
  const auto text = read_tail(file_in(state), kept_bytes);
  for (const auto line : lines_of(text)) {
    if (const auto entry = Json::parse(line, nullptr, false); entry.is_string()) {
      history.add(entry.get<std::string>());
    }
  }
  return history;
}

void save_to_history(const std::filesystem::path& state, const std::string& line) {
  const auto file = file_in(state);
  const Fd fd(::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  auto text = to_text(Json(line)) + '\n';
  if (::lseek(fd.get(), 0, SEEK_END) > static_cast<off_t>(2 * kept_bytes)) {
    const auto tail = read_tail(file, kept_bytes);
    text.insert(0, ::ftruncate(fd.get(), 0) == 0 ? tail : "");
  }
  write_all(fd.get(), text);
}

}  // namespace troupe::console
