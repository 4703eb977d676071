// CI and a push to the default branch update no item, so a poll asks about each commit by itself.

#include <algorithm>

#include <fmt/core.h>

#include "actors/checkout/forge_checkout.hpp"
#include "actors/poller/repository_poll.hpp"
#include "actors/triggers/event_lookups.hpp"
#include "actors/triggers/own_events.hpp"
#include "config/triggers/kind.hpp"
#include "drivers/forges/field.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_listed_pulls = 100;
constexpr auto longest_ci_watch = std::chrono::weeks(1);

// Only the rule's filter is asked, since the pusher is not known yet.
bool is_wanted_by_a_rule(const RepositoryPoll& poll, const ForgeEvent& event) {
  return std::ranges::any_of(possible_rules(event, poll.forge, poll.config),
                             [&](const EventRule* rule) { return !rule->filter->against(event); });
}

bool minds_ci_of_default_branch(const RepositoryPoll& poll) {
  return is_wanted_by_a_rule(poll, {.type = EventType::ci, .subject = {poll.watch.repository}});
}

enum class Opener : std::uint8_t { troupe, other };

bool minds_ci_of_pulls(const RepositoryPoll& poll, Opener opener) {
  const Subject any_pull{poll.watch.repository, SubjectKind::pull_request, 1};
  return is_wanted_by_a_rule(
      poll, {.type = EventType::ci, .subject = any_pull, .is_own_pull = opener == Opener::troupe});
}

void watch_commit(const RepositoryPoll& poll, const std::string& key, const std::string& commit) {
  auto& cursor = poll.watch.cursor.value();
  if (auto& tested = cursor.commits[key]; tested.commit != commit) {
    tested = {commit, cursor.ci_since, poll.now()};
  }
}

// The event has to name the repository as the forge does, whatever the config calls it.
ForgeResult<Done> add_event(const RepositoryPoll& poll, ForgeEvent event) {
  return poll.api.details(poll.watch.repository).map([&](const forges::RepositoryDetails& details) {
    event.subject = {details.repository};
    event.polled.emplace();
    poll.events.push_back(
        forges::driver_of(poll.config.forges.at(poll.forge).type).as_delivered(std::move(event)));
    return Done{};
  });
}

// CI may end on a pull request that has not changed since before the node's start.
ForgeResult<Done> list_open_pulls(const RepositoryPoll& poll) {
  auto& cursor = poll.watch.cursor.value();
  if (cursor.pulls_listed_at >= poll.node_started_at || !minds_ci_of_pulls(poll, Opener::troupe)) {
    return Done{};
  }
  const forges::ItemQuery query{SubjectKind::pull_request, true, max_listed_pulls};
  return poll.api.items(poll.watch.repository, query).map([&](const std::vector<Item>& pulls) {
    cursor.pulls_listed_at = poll.now();
    for (const auto& pull : pulls) {
      if (forges::parse_time(pull.updated_at) > poll.now() - longest_ci_watch) {
        note_pull_head(poll, pull);
      }
    }
    return Done{};
  });
}

ForgeResult<Done> look_at_default_branch(const RepositoryPoll& poll) {
  auto& watch = poll.watch;
  const ForgeEvent push{.type = EventType::conflict, .subject = {watch.repository}};
  const bool minds_ci = minds_ci_of_default_branch(poll);
  const bool minds_conflicts =
      watch.has_own_pulls && !possible_rules(push, poll.forge, poll.config).empty();
  if (!minds_ci && !minds_conflicts) {
    return Done{};
  }
  const auto head =
      mirror_of({poll.forge, watch.repository}, poll.api, poll.host, poll.config.state)
          .and_then(repositories::default_head);
  if (!head) {
    return head.error().kind == ForgeError::Kind::absent ? ForgeResult<Done>() : failure_of(head);
  }
  if (minds_ci) {
    watch_commit(poll, "", head->commit);
  }
  auto& known = watch.cursor.value().default_commit;
  if (known == head->commit) {
    return Done{};
  }
  return (minds_conflicts ? add_event(poll, push) : Done{}).map([&](Done) {
    watch.active_at = known.empty() ? watch.active_at : poll.now();
    known = head->commit;
    return Done{};
  });
}

// CI that has ended, or has taken very long, may still be run again. It is looked at ever less.
bool is_due(const TestedCommit& tested, Instant now) {
  constexpr Duration longest_wait = std::chrono::hours(1);
  const auto age = now - tested.found_at;
  return !tested.checked_at || (!tested.has_ended && age < longest_wait) ||
         now - *tested.checked_at >= std::min(age / 4, longest_wait);
}

ForgeResult<Done> look_at_ci(const RepositoryPoll& poll, TestedCommit& tested) {
  const auto checks = checks_of_ci(poll.api, poll.watch.repository, tested.commit);
  if (!checks && checks.error().kind == ForgeError::Kind::transient) {
    return failure_of(checks);
  }
  const auto all = checks.value_or(std::vector<CiCheck>());
  const auto has = [&](CiState state) {
    return std::ranges::count(all, state, &CiCheck::state) > 0;
  };
  tested.has_ended = !checks || (!all.empty() && !has(CiState::pending));
  if (tested.has_ended && has(CiState::failed)) {
    const auto ended_at = std::ranges::max(all, {}, &CiCheck::ended_at).ended_at;
    auto state = fmt::format("{} {}", all.size(), format_instant(ended_at.value_or(Instant())));
    if (ended_at >= tested.since && state != tested.reported) {
      auto added = add_event(
          poll, {.type = EventType::ci, .head = PullHead{.commit = tested.commit}, .at = ended_at});
      if (!added) {
        return added;
      }
      tested.reported = std::move(state);
    }
  }
  tested.checked_at = poll.now();
  return checks || checks.error().kind != ForgeError::Kind::denied ? ForgeResult<Done>()
                                                                   : failure_of(checks);
}

ForgeResult<Done> look_at_commits(const RepositoryPoll& poll) {
  auto& commits = poll.watch.cursor.value().commits;
  for (auto& [key, tested] : commits) {
    if (auto looked = is_due(tested, poll.now()) ? look_at_ci(poll, tested) : Done{}; !looked) {
      return looked;
    }
  }
  std::erase_if(commits, [&](const auto& entry) {
    const auto& [key, tested] = entry;
    return key.empty() ? !minds_ci_of_default_branch(poll)
                       : tested.found_at < poll.now() - longest_ci_watch;
  });
  return Done{};
}

}  // namespace

void note_pull_head(const RepositoryPoll& poll, const Item& pull) {
  if (!pull.head) {
    return;
  }
  const auto key = std::to_string(pull.subject.number);
  if (pull.fate == PullFate::open &&
      minds_ci_of_pulls(poll, is_marked(pull.body) ? Opener::troupe : Opener::other)) {
    watch_commit(poll, key, pull.head->commit);
  } else {
    poll.watch.cursor.value().commits.erase(key);
  }
}

ForgeResult<Done> poll_commits(const RepositoryPoll& poll) {
  return list_open_pulls(poll)
      .and_then([&](Done) { return look_at_default_branch(poll); })
      .and_then([&](Done) { return look_at_commits(poll); });
}

}  // namespace troupe
