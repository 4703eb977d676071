// A repository's way from the forge's `repos` to the events that a poll has found there.

#include <algorithm>
#include <set>

#include "actors/runs/poll_times.hpp"
#include "actors/runs/sightings.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/deliveries.hpp"
#include "drivers/store/pull_requests.hpp"
#include "drivers/store/sightings.hpp"
#include "drivers/store/watches.hpp"
#include "messages/repository_choice.hpp"

namespace troupe {
namespace {

// A copy that is left out here does not crowd the list of deliveries. An opening with labels is two
// events, and the second may be new.
bool has_been_delivered(Transaction& tx, const ForgeName& forge, const ForgeEvent& event) {
  const auto known =
      load_sightings(tx, subject_key(forge, event.subject), runs::single_deed_of(event));
  return (event.type != EventType::label || event.change != SubjectChange::opened) &&
         runs::why_copy(runs::sightings_in(event, tx.now), known);
}

}  // namespace

Result<DuePoll> perform(Transaction& tx, const NextPoll& request) {
  const auto watches = load_watch_times(tx, request.forge);
  const auto* const first = runs::most_due(watches, request.started_at, tx.now);
  DuePoll due{.listed = static_cast<int>(std::ranges::count_if(watches, &WatchTimes::is_listed))};
  if (first == nullptr && !request.wants_to_list) {
    for (const auto& watch : watches) {
      if (const auto at = runs::poll_time(watch, request.started_at, tx.now)) {
        due.next_due = std::min(*at, due.next_due.value_or(*at));
      }
    }
    return due;
  }
  if (!tx.node.empty()) {
    if (const auto lease = load_other_pollers_lease(tx, request.forge); lease > tx.now) {
      return DuePoll{.is_own_turn = false, .next_due = lease};
    }
    save_pollers_lease(tx, request.forge, tx.now + request.lease);
  }
  if (first != nullptr && !request.wants_to_list) {
    auto& watch = due.watch.emplace(load_watch(tx, request.forge, first->name));
    watch.has_own_pulls = !open_pulls_in(tx, request.forge, first->name).empty();
  }
  return due;
}

Result<Done> perform(Transaction& tx, const ListWatches& request) {
  std::set<std::string> earlier;
  for (auto& watch : load_watch_times(tx, request.forge)) {
    if (watch.is_listed) {
      earlier.insert(std::move(watch.name));
    }
  }
  for (const auto& repository : request.repositories) {
    if (earlier.erase(folded_name(repository.full_name)) == 0) {
      save_listed_watch(tx, request.forge, repository);
    }
  }
  if (!request.is_partial) {
    for (const auto& name : earlier) {
      unlist_watch(tx, request.forge, name);
    }
  }
  return Done{};
}

Result<Done> perform(Transaction& tx, const EndWatches& request) {
  delete_watches(tx, request.forge);
  return Done{};
}

Result<Done> perform(Transaction& tx, const NotePoll& request) {
  if (!save_poll(tx, request)) {
    return Done{};
  }
  bool has_news = false;
  for (const auto& event : request.events) {
    if (!has_been_delivered(tx, request.forge, event)) {
      save_found_event(tx, request.forge, event);
      has_news = true;
    }
  }
  if (has_news) {
    save_unheard_event(tx, request, tx.now + std::chrono::minutes(1));
  }
  return Done{};
}

}  // namespace troupe
