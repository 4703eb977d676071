#include "actors/poller/repository_poll.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "actors/poller/cursor_rules.hpp"
#include "actors/poller/timeline_events.hpp"
#include "actors/runs/poll_times.hpp"
#include "actors/triggers/own_events.hpp"
#include "drivers/forges/rest.hpp"

namespace troupe {
namespace {

using Updates = std::vector<forges::Update>;

// A poll of very many changes gives way to the other repositories after this long.
constexpr auto longest_turn = std::chrono::seconds(10);
constexpr int max_failed_items = 3;

const forges::Driver& driver_for(const RepositoryPoll& poll) {
  return forges::driver_of(poll.config.forges.at(poll.forge).type);
}

PollClock clock_of(const RepositoryPoll& poll) {
  const auto now = poll.now();
  return {now, now + poll.meter.clock_offset().value_or(Duration())};
}

std::string version_of(const forges::Update& update) {
  return fmt::format("{} {}", update.at.time_since_epoch().count(), update.version);
}

ForgeResult<Done> begin_watch(const RepositoryPoll& poll) {
  auto& watch = poll.watch;
  return poll.api.updates(watch.repository, clock_of(poll).forge - first_poll_span)
      .map([&](const Updates& history) {
        const auto now = clock_of(poll);
        watch.cursor = cursor_after(history, now, driver_for(poll).lag);
        watch.active_at = watch.cursor->floor - (now.forge - now.node) - driver_for(poll).lag;
        return Done{};
      });
}

// An item that is gone has no events. One that is too large to be read must not stop the others.
ForgeResult<Done> read_item(const RepositoryPoll& poll, const forges::Update& update) {
  auto& cursor = poll.watch.cursor.value();
  auto timeline = poll.api.timeline(update);
  if (timeline) {
    note_pull_head(poll, timeline->item);
    for (auto& event : new_events_in(std::move(*timeline), cursor)) {
      if (!event.comment || !is_marked(event.comment->body)) {
        poll.events.push_back(driver_for(poll).as_delivered(std::move(event)));
      }
    }
  } else if (timeline.error().kind == ForgeError::Kind::refused) {
    spdlog::warn("a poll cannot read {}#{}: {}", update.subject.repository.full_name,
                 update.subject.number, timeline.error().message);
  } else if (timeline.error().kind != ForgeError::Kind::absent) {
    return failure_of(timeline);
  }
  cursor.versions[item_key(update.subject)] = version_of(update);
  return Done{};
}

// One item that keeps failing holds the cursor back, but not the events of the others.
ForgeResult<Done> read_items(const RepositoryPoll& poll, const Updates& updates) {
  const auto& cursor = poll.watch.cursor.value();
  const auto turn_ends_at = poll.now() + longest_turn;
  ForgeResult<Done> outcome;
  int failures = 0;
  for (const auto& update : updates) {
    const auto read = cursor.versions.find(item_key(update.subject));
    if (read != cursor.versions.end() && read->second == version_of(update)) {
      continue;
    }
    if (poll.now() > turn_ends_at) {
      return too_early("more items have changed than one poll reads");
    }
    poll.watch.active_at = poll.now();
    if (auto item = read_item(poll, update); !item) {
      outcome = std::move(item);
      if (outcome.error().retry_after || ++failures == max_failed_items) {
        break;
      }
    }
  }
  return outcome;
}

ForgeResult<Done> poll_items(const RepositoryPoll& poll) {
  auto& cursor = poll.watch.cursor.value();
  begin_last_look(cursor, poll.now(), driver_for(poll).lag);
  const auto since = std::chrono::floor<std::chrono::seconds>(cursor.since);
  return poll.api.updates(poll.watch.repository, since).and_then([&](Updates updates) {
    const auto listed = clock_of(poll);
    std::erase_if(updates, [&](const auto& update) { return update.at < cursor.since; });
    std::ranges::stable_sort(updates, {}, &forges::Update::at);
    return read_items(poll, updates).map([&](Done) {
      advance_cursor(cursor, updates, listed);
      return Done{};
    });
  });
}

}  // namespace

ForgeResult<Done> poll_repository(const RepositoryPoll& poll) {
  using enum forges::PollMeter::Need;
  auto& watch = poll.watch;
  const bool can_wait = watch.cursor && runs::is_quiet(watch.active_at, poll.now());
  return forges::within_poll_share(can_wait ? quiet : active)
      .and_then([&](Done) -> ForgeResult<Done> {
        if (poll.meter.clock_offset()) {
          return Done{};
        }
        // Any answer tells the forge's time.
        return poll.api.updates(watch.repository, poll.now()).map([](const auto&) {
          return Done{};
        });
      })
      .and_then([&](Done) {
        watch.cursor = resumed_cursor(watch, clock_of(poll), driver_for(poll).lag);
        return watch.cursor ? poll_items(poll) : begin_watch(poll);
      })
      .and_then([&](Done) {
        return place_of(watch.repository).in_project ? Done{} : poll_commits(poll);
      });
}

Subject place_of(const RepositoryRef& watched) {
  return {.repository = watched, .in_project = watched.full_name.find('/') == std::string::npos};
}

}  // namespace troupe
