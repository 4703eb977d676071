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
constexpr std::string_view unreadable = "unreadable";  // This stands in for an item's version.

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

// An item that keeps failing holds the cursor back, but not the events of the others.
ForgeResult<Done> read_items(const RepositoryPoll& poll, Updates updates) {
  auto& versions = poll.watch.cursor.value().versions;
  const auto is_known_as = [&](const forges::Update& update, std::string_view version) {
    const auto known = versions.find(item_key(update.subject));
    return known != versions.end() && known->second == version;
  };
  std::erase_if(updates,
                [&](const auto& update) { return is_known_as(update, version_of(update)); });
  std::ranges::stable_sort(updates, {}, [&](const forges::Update& update) {
    return std::pair(is_known_as(update, unreadable), update.at);
  });
  const auto turn_ends_at = poll.now() + longest_turn;
  ForgeResult<Done> outcome;
  for (const auto& update : updates) {
    if (poll.now() > turn_ends_at) {
      return outcome ? too_early("more items have changed than one poll reads") : outcome;
    }
    poll.watch.active_at = poll.now();
    if (auto item = read_item(poll, update); !item) {
      versions[item_key(update.subject)] = unreadable;
      outcome = std::move(item);
      if (outcome.error().retry_after) {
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
    return read_items(poll, updates).map([&](Done) {
      advance_cursor(cursor, updates, listed);
      return Done{};
    });
  });
}

ForgeResult<Done> poll_items_and_commits(const RepositoryPoll& poll) {
  const auto began = clock_of(poll);
  auto& cursor = poll.watch.cursor;
  auto items = cursor ? poll_items(poll) : begin_watch(poll);
  if (!cursor || place_of(poll.watch.repository).in_project) {
    return items;
  }
  const auto commits = poll_commits(poll);
  if (items && commits) {
    advance_ci_cursor(*cursor, began);
  }
  return items ? commits : items;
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
        return poll_items_and_commits(poll);
      });
}

Subject place_of(const RepositoryRef& watched) {
  return {.repository = watched, .in_project = watched.full_name.find('/') == std::string::npos};
}

}  // namespace troupe
