#pragma once

#include <chrono>
#include <optional>

#include "messages/store_requests.hpp"

// When history may be deleted.
namespace troupe::runs {

// The ledger is kept for this much longer than runs, so that a year's costs can be compared.
constexpr auto ledger_lifetime = std::chrono::days(400);

// The nodes of a cluster share their history, so one wrong clock could cost them all of it. A node
// therefore prunes nothing while its clock is well ahead of the database's.
constexpr bool may_prune(Instant now, std::optional<Instant> database_time) {
  return !database_time || now <= *database_time + std::chrono::hours(1);
}

// A family with changes that were neither applied nor published goes only if the user says so.
constexpr bool may_forget(bool has_kept_changes, KeptWork kept) {
  return !has_kept_changes || kept == KeptWork::discard;
}

}  // namespace troupe::runs
