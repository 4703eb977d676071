#include "actors/supervisor/restart_policy.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr auto window = 1min;
constexpr std::size_t max_restarts = 5;
constexpr Duration first_delay = 100ms;

}  // namespace

std::optional<Duration> CrashHistory::delay_after_crash(Time now) {
  std::erase_if(crashes_, [&](Time crash) { return now - crash > window; });
  crashes_.push_back(now);
  if (crashes_.size() > max_restarts) {
    return std::nullopt;
  }
  return first_delay * (1 << (crashes_.size() - 1));
}

}  // namespace troupe
