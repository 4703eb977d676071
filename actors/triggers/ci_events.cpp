// A forge says only that some check has ended. This file finds out whether CI as a whole has
// failed.

#include <algorithm>

#include "actors/checkout/forge_checkout.hpp"
#include "actors/triggers/event_lookups.hpp"
#include "config/triggers/kind.hpp"

namespace troupe {
namespace {

// A commit that has just been tested belongs to a pull request that was updated lately.
constexpr std::size_t max_searched_pulls = 300;
constexpr int max_lagging_checks = 2;
constexpr int lag_tries = 2;

CompletedEvent nothing_to_do(std::string why) {
  return tl::unexpected<Ignored>({IgnoreReason::nothing_to_do, std::move(why)});
}

ForgeResult<std::optional<Person>> known_pusher(forges::Api& api, const Item& pull) {
  return api.pusher_of(pull).and_then([&](std::optional<Person> pusher) {
    return (pusher ? api.is_bot(*pusher) : false).map([&](bool is_bot) {
      return pusher ? std::optional(Person{pusher->id, pusher->login, is_bot}) : std::nullopt;
    });
  });
}

ForgeResult<CompletedEvent> find_pull(const EventLookup& lookup, ForgeEvent event,
                                      bool needs_pusher) {
  auto& api = lookup.api;
  const auto commit = event.head.value().commit;
  const auto pulls =
      api.items(event.subject.repository, {SubjectKind::pull_request, true, max_searched_pulls});
  if (!pulls) {
    return failure_of(pulls);
  }
  // Anyone can open a pull request from a fork that has the same commit.
  const auto rank = [&](const Item& pull) {
    return std::pair(pull.head && pull.head->commit == commit, pull.head && !pull.head->from_fork);
  };
  const auto pull = std::ranges::max_element(*pulls, {}, rank);
  if (pull == pulls->end() || !rank(*pull).first) {
    return nothing_to_do("the commit is the head of nothing that a rule is for");
  }
  event = about_item(std::move(event), *pull);
  return (needs_pusher ? known_pusher(api, *pull) : std::nullopt)
      .map([&](std::optional<Person> pusher) {
        event.actor = std::move(pusher);
        return CompletedEvent(std::move(event));
      });
}

}  // namespace

ForgeResult<std::vector<CiCheck>> checks_of_ci(forges::Api& api, const RepositoryRef& repository,
                                               const std::string& commit) {
  return api.checks(repository, commit).map([](std::vector<CiCheck> checks) {
    std::erase_if(checks, [](const CiCheck& check) {
      return check.description.starts_with(forges::status_prefix);
    });
    return checks;
  });
}

ForgeResult<CompletedEvent> complete_ci_event(const EventLookup& lookup, ForgeEvent event) {
  const auto& forge = lookup.delivery.forge;
  auto checks = checks_of_ci(lookup.api, event.subject.repository, event.head.value().commit);
  if (!checks) {
    return failure_of(checks);
  }
  std::erase_if(*checks, [](const CiCheck& check) { return check.state == CiState::passed; });
  // The API may lag behind the webhook of the last check, after which no other would come.
  const auto pending = std::ranges::count(*checks, CiState::pending, &CiCheck::state);
  if (pending > 0 && pending <= max_lagging_checks && lookup.delivery.tries < lag_tries) {
    return too_early("a check is still pending");
  }
  if (checks->empty() || pending > 0) {
    return nothing_to_do(checks->empty() ? "no check has failed" : "a check is still pending");
  }
  event.failed_checks = std::move(*checks);
  event.action = "failed";
  const auto rules = possible_rules(event, forge, lookup.config);
  const auto is_for_default_branch = [&](const EventRule* rule) {
    return !rule->filter->against(event);
  };
  if (std::ranges::any_of(rules, is_for_default_branch)) {
    const auto head =
        mirror_of({forge, event.subject.repository}, lookup.api, lookup.host, lookup.config.state)
            .and_then(repositories::default_head);
    if (!head) {
      return failure_of(head);
    }
    if (head->commit == event.head->commit) {
      event.head = *head;
      return event;
    }
  }
  const auto checks_sender = [](const EventRule* rule) { return rule->filter->checks_sender(); };
  return find_pull(lookup, std::move(event), std::ranges::any_of(rules, checks_sender));
}

}  // namespace troupe
