#include "actors/poller/cursor_rules.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "actors/poller/timeline_events.hpp"

namespace troupe {
namespace {

// A forge's `Date` may come from a proxy, whose clock can differ from the forge's by this much.
constexpr auto clock_doubt = std::chrono::minutes(10);

// An imported item can have any time, so one that is far ahead of the forge's clock is no guide.
std::optional<Instant> newest_of(std::span<const forges::Update> updates, Instant forge_now) {
  std::optional<Instant> newest;
  for (const auto& update : updates) {
    if (update.at <= forge_now + clock_doubt) {
      newest = std::max(update.at, newest.value_or(update.at));
    }
  }
  return newest;
}

// A deed after the floor may leave its item with a time from before it, by up to the forge's lag.
PollCursor cursor_at(Instant floor, Duration lag) {
  return {.floor = floor, .since = floor - lag, .ci_since = floor};
}

}  // namespace

// Some deeds leave an item's time alone, but only within the forge's lag.
PollCursor cursor_after(std::span<const forges::Update> history, PollClock now, Duration lag) {
  const auto newest = newest_of(history, now.forge).value_or(now.forge - first_poll_span);
  auto cursor = cursor_at(std::clamp(now.forge, newest + Duration(1), newest + lag), lag);
  cursor.since = std::min(cursor.floor, std::max(cursor.since, now.forge - lag));
  cursor.ci_since = std::max(cursor.floor, now.forge);
  return cursor;
}

std::optional<PollCursor> resumed_cursor(const Watch& watch, PollClock now, Duration lag) {
  if (!watch.cursor && !watch.first_heard_at) {
    return std::nullopt;
  }
  auto cursor =
      watch.cursor
          ? *watch.cursor
          : cursor_at(watch.first_event_at.value_or(now.on_forge(*watch.first_heard_at)), lag);
  if (watch.covered_at) {
    const Instant covered = now.on_forge(*watch.covered_at) - clock_doubt;
    cursor.since = std::max(cursor.since, covered);
    cursor.ci_since = std::max(cursor.ci_since, covered);
  }
  if (cursor.since >
      std::max(cursor.floor, now.forge + lag)) {  // The forge's clock has been set back.
    cursor.since = std::max(cursor.floor, now.on_forge(watch.tried_at) - lag);
    cursor.newest.reset();
    cursor.is_on_last_look = false;
  }
  return cursor;
}

void begin_last_look(PollCursor& cursor, Instant now, Duration lag) {
  if (!cursor.is_on_last_look && cursor.newest &&
      std::chrono::abs(now - cursor.newest->seen_at) >= lag) {
    cursor.is_on_last_look = true;
    cursor.versions.clear();
  }
}

void advance_cursor(PollCursor& cursor, std::span<const forges::Update> updates, PollClock listed) {
  if (std::exchange(cursor.is_on_last_look, false)) {
    cursor.since = std::max(cursor.since, cursor.newest.value().at + Duration(1));
    cursor.newest.reset();
  }
  if (const auto newest = newest_of(updates, listed.forge);
      !cursor.newest && newest >= cursor.since) {
    cursor.newest = {std::min(*newest, listed.forge), listed.node};
  }
  std::set<std::string> open;
  for (const auto& update : updates) {
    if (update.at >= cursor.since) {
      open.insert(item_key(update.subject));
    }
  }
  std::erase_if(cursor.versions, [&](const auto& item) { return !open.contains(item.first); });
  std::erase_if(cursor.stored, [&](const auto& entry) { return entry.second < cursor.since; });
}

void advance_ci_cursor(PollCursor& cursor, PollClock began) {
  cursor.ci_since = std::max(cursor.ci_since, began.forge - clock_doubt);
}

}  // namespace troupe
