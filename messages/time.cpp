#include "messages/time.hpp"

#include <array>
#include <ctime>
#include <utility>

namespace troupe {

using namespace std::chrono_literals;

Instant wall_time() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

std::string format_instant(Instant instant) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(instant);
  const std::time_t seconds = whole.time_since_epoch().count();
  std::tm utc{};
  gmtime_r(&seconds, &utc);
  std::array<char, 32> text{};
  const auto length = std::strftime(text.data(), text.size(), "%FT%T.", &utc);
  const auto millis = std::to_string(1000 + (instant - whole).count()).substr(1);
  return std::string(text.data(), length) + millis + 'Z';
}

std::string format_duration(Duration duration) {
  constexpr std::array<std::pair<Duration, char>, 4> units{
      {{24h, 'd'}, {1h, 'h'}, {1min, 'm'}, {1s, 's'}}};
  for (const auto& [unit, suffix] : units) {
    if (duration >= unit && duration % unit == 0ms) {
      return std::to_string(duration / unit) + suffix;
    }
  }
  return std::to_string(duration.count()) + "ms";
}

}  // namespace troupe
