#include "actors/runs/poll_times.hpp"

#include <algorithm>

#include "actors/forge_retry_delay.hpp"

namespace troupe::runs {
namespace {

constexpr int quiet_polls_an_interval = 20;
constexpr auto head_start_of_active = std::chrono::minutes(5);

}  // namespace

bool is_quiet(Instant active_at, Instant now) { return active_at < now - std::chrono::days(1); }

// A last try in the future shows that the clock has been set back.
std::optional<Instant> poll_time(const WatchTimes& watch, Instant started_at, Instant now) {
  const bool is_from_this_run =
      watch.tried_at >= started_at && watch.tried_at <= now + std::chrono::minutes(1);
  return is_from_this_run ? watch.due_at : now;
}

const WatchTimes* most_due(std::span<const WatchTimes> watches, Instant started_at, Instant now) {
  const auto rank = [&](const WatchTimes& watch) {
    return watch.tried_at + (is_quiet(watch.active_at, now) ? head_start_of_active : Duration());
  };
  const WatchTimes* best = nullptr;
  for (const auto& watch : watches) {
    if (poll_time(watch, started_at, now).value_or(Instant::max()) <= now &&
        (best == nullptr || rank(watch) < rank(*best))) {
      best = &watch;
    }
  }
  return best;
}

std::optional<Instant> next_poll_time(const Watch& watch, const PollPace& pace,
                                      const std::optional<ForgeError>& error, Instant now) {
  if (error && error->is_routine) {
    return now + error->retry_after.value_or(Duration());
  }
  if (error) {
    return now + forge_retry_delay(watch.failures - 1, error->retry_after);
  }
  if (!watch.is_listed) {
    // What happened just before the start may not have been listed yet.
    const auto settled_at = pace.started_at + pace.lag;
    if (watch.tried_at < settled_at) {
      return settled_at;
    }
    // A forge may have switched off a webhook that failed, so polls go on until one arrives.
    return watch.is_unheard ? std::optional(now + pace.interval) : std::nullopt;
  }
  const auto slow = pace.interval * pace.listed / quiet_polls_an_interval;
  return watch.tried_at +
         (is_quiet(watch.active_at, now) ? std::max(pace.interval, slow) : pace.interval);
}

std::optional<Instant> fresh_event_time(std::optional<Instant> at, Instant received_at) {
  return at && std::chrono::abs(*at - received_at) <= std::chrono::minutes(10) ? at : std::nullopt;
}

}  // namespace troupe::runs
