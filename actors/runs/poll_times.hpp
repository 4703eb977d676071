#pragma once

#include <optional>
#include <span>

#include "drivers/store/watches.hpp"

// These rules say when each repository is polled.
namespace troupe::runs {

bool is_quiet(Instant active_at, Instant now);

// Returns when the watch is due, which a node's start makes it at once.
std::optional<Instant> poll_time(const WatchTimes& watch, Instant started_at, Instant now);

// Among the watches that are due, active ones go first, but cannot keep a quiet one out for long.
const WatchTimes* most_due(std::span<const WatchTimes> watches, Instant started_at, Instant now);

struct PollPace {
  Duration interval{};
  int repo_count = 0;  // This many repositories are polled all the time.
  Duration lag{};
  Instant started_at;
};

// Returns when the watch is due after a poll, or nothing if it has been caught up with.
std::optional<Instant> next_poll_time(const Watch& watch, const PollPace& pace,
                                      const std::optional<ForgeError>& error, Instant now);

// Returns the start of the event's second, unless the forge has sent an old event again.
std::optional<Instant> fresh_event_time(std::optional<Instant> at, Instant received_at);

}  // namespace troupe::runs
