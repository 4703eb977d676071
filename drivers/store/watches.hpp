#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/polling.hpp"

// The repositories that are polled, and which node polls each forge.
namespace troupe {

// A repository that is not among a forge's `repos` is watched for this long after a delivery.
constexpr auto watch_lifetime = std::chrono::days(30);

struct WatchTimes {
  std::string name;  // The name is folded.
  bool is_listed = false;
  Instant active_at;
  Instant tried_at;
  std::optional<Instant> due_at;
};

std::vector<WatchTimes> load_watch_times(Transaction& tx, const ForgeName& forge);
Watch load_watch(Transaction& tx, const ForgeName& forge, const std::string& name);

void save_listed_watch(Transaction& tx, const ForgeName& forge, const RepositoryRef& repository);

// The watch goes on if webhooks have come from the repository.
void unlist_watch(Transaction& tx, const ForgeName& forge, const std::string& name);
void delete_watches(Transaction& tx, const ForgeName& forge);

// Returns false, and saves nothing, if the watch is gone or has another version.
bool save_poll(Transaction& tx, const NotePoll& poll);

// Notes that the poll has found what no webhook had brought, and makes sure of another poll.
void save_unheard_event(Transaction& tx, const NotePoll& poll, Instant due_at);

struct Hearing {
  RepositoryRef repository;
  Instant received_at;
  std::optional<Instant> event_at;
  Instant node_started_at;
};

// Begins the watch, or notes that webhooks cover it, unless it still has to be caught up with.
void save_hearing(Transaction& tx, const ForgeName& forge, const Hearing& heard);

std::optional<Instant> load_other_pollers_lease(Transaction& tx, const ForgeName& forge);
void save_pollers_lease(Transaction& tx, const ForgeName& forge, Instant until);

}  // namespace troupe
