#include "actors/runs/poll_times.hpp"

#include <algorithm>

namespace troupe::runs {
namespace {

constexpr int quiet_polls_an_interval = 20;
constexpr int quick_retries = 2;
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
  const auto slow = pace.interval * pace.repo_count / quiet_polls_an_interval;
  const auto interval =
      is_quiet(watch.active_at, now) ? std::max(pace.interval, slow) : pace.interval;
  if (error) {
    // A failure that lasts must not bring more calls than health does.
    const auto patient = watch.is_in_repos ? interval : std::chrono::minutes(1);
    return now + std::max(watch.failures > quick_retries ? patient : std::chrono::seconds(1),
                          error->retry_after.value_or(Duration()));
  }
  if (!watch.is_in_repos) {
    // What happened just before the start may not have been listed yet.
    const auto settled_at = pace.started_at + pace.lag;
    if (watch.tried_at < settled_at) {
      return settled_at;
    }
    // A forge may have switched off a webhook that failed, so polls go on until one arrives.
    return watch.is_unheard ? std::optional(now + pace.interval) : std::nullopt;
  }
  return watch.tried_at + interval;
}

std::optional<Instant> fresh_event_time(std::optional<Instant> at, Instant received_at) {
  if (!at || std::chrono::abs(*at - received_at) > std::chrono::minutes(10)) {
    return std::nullopt;
  }
  return std::chrono::floor<std::chrono::seconds>(*at);
}

}  // namespace troupe::runs
