#include "actors/store/journal_log.hpp"

#include <spdlog/spdlog.h>

#include "drivers/posix/printable.hpp"

namespace troupe {

void log_events(const std::vector<Event>& events) {
  for (const auto& event : events) {
    std::string line(name_of(event.kind));
    if (event.run) {
      line += " run=" + event.run->text;
    }
    if (event.attempt) {
      line += fmt::format(" attempt={}", *event.attempt);
    }
    if (event.state && event.reason) {
      line += fmt::format(" state={} reason={}", name_of(*event.state), name_of(*event.reason));
    }
    if (!event.message.empty()) {
      line += ": " + printable_line(event.message);
    }
    spdlog::info("{}", line);
  }
}

}  // namespace troupe
