#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/azure/deeds.hpp"
#include "drivers/forges/azure/iterations.hpp"
#include "drivers/forges/azure/polling.hpp"
#include "drivers/forges/azure/pulls.hpp"
#include "drivers/forges/azure/threads.hpp"

namespace troupe::forges::azure {
namespace {

using EntryKind = TimelineEntry::Kind;

std::optional<Person> if_known(const Person& person) {
  return person.id.empty() ? std::nullopt : std::optional(person);
}

EntryKind kind_of_deed(SubjectChange change) {
  switch (change) {
    case SubjectChange::closed: return EntryKind::closed;
    case SubjectChange::reopened: return EntryKind::reopened;
    case SubjectChange::made_ready: return EntryKind::made_ready;
    case SubjectChange::reviewed: return EntryKind::reviewed;
    default: return EntryKind::other;
  }
}

// The pull request names a new head only once Azure has tried to merge it, which may take long.
void add_pushes(Timeline& timeline, const std::vector<Iteration>& iterations) {
  auto& item = timeline.item;
  timeline.entries.push_back(
      {EntryKind::opened, "opened", parse_time(item.created_at).value_or(Instant()),
       if_known(item.author), iterations.empty() ? "" : iterations.front().commit});
  for (const auto& iteration : iterations) {
    if (iteration.id > 1 && iteration.time && !iteration.is_retarget) {
      timeline.entries.push_back({EntryKind::pushed, fmt::format("iteration {}", iteration.id),
                                  *iteration.time, iteration.pusher, iteration.commit});
    }
  }
  if (item.head && std::ranges::count(iterations, item.head->commit, &Iteration::commit) > 0) {
    item.head->commit = iterations.back().commit;
  }
}

// A person can write a thread that claims a closing, and a true note may be missing. So the notes
// must take turns, and the pull request itself has the last word.
void add_deeds(Timeline& timeline, const std::vector<Deed>& deeds) {
  auto& entries = timeline.entries;
  std::optional<std::size_t> closing;
  for (const auto& deed : deeds) {
    const auto kind = kind_of_deed(deed.change);
    if (!deed.time || kind == (closing ? EntryKind::closed : EntryKind::reopened)) {
      continue;
    }
    if (kind == EntryKind::closed || kind == EntryKind::reopened) {
      closing = closing ? std::nullopt : std::optional(entries.size());
    }
    entries.push_back({.kind = kind,
                       .id = "thread " + deed.identity,
                       .at = *deed.time,
                       .actor = deed.actor,
                       .review = deed.vote});
  }
  const auto& item = timeline.item;
  if (closing && item.fate == PullFate::open) {
    entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(*closing));
  } else if (!closing && item.fate != PullFate::open) {
    entries.push_back({EntryKind::closed, "closed " + item.updated_at,
                       parse_time(item.updated_at).value_or(Instant())});
  }
}

}  // namespace

TimelineEntry entry_for(const Comment& comment) {
  TimelineEntry entry{.kind = EntryKind::commented,
                      .id = "comment " + comment.id,
                      .at = parse_time(comment.created_at).value_or(Instant()),
                      .actor = if_known(comment.author),
                      .comment = comment};
  // A webhook has no place either. `complete` finds the review that a remark belongs to.
  entry.comment.value().place.reset();
  return entry;
}

ForgeResult<Timeline> pull_timeline(const Project& project, const Subject& pull) {
  Timeline timeline{.tells_edits = false};
  std::vector<Deed> deeds;
  return get_pull_item(project, pull)
      .and_then([&](Item item) {
        timeline.item = std::move(item);
        return list_iterations(project, pull);
      })
      .and_then([&](const std::vector<Iteration>& iterations) {
        add_pushes(timeline, iterations);
        return visit_threads(project, pull, [&](const Field& threads) {
          deeds = read_deeds(threads);
          std::ranges::transform(read_threads(threads), std::back_inserter(timeline.entries),
                                 entry_for);
        });
      })
      .map([&](Done) {
        add_deeds(timeline, deeds);
        return std::move(timeline);
      });
}

}  // namespace troupe::forges::azure
