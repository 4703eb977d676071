// The deletion of old history, and the health check.

#include "actors/runs/retention.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/monitoring.hpp"
#include "drivers/store/retention.hpp"
#include "drivers/store/runs.hpp"

namespace troupe {

Result<std::vector<AttemptId>> perform(Transaction& tx, const PruneRuns& request) {
  for (const auto& attempt : request.removed) {
    delete_stale_folder(tx, attempt);
  }
  if (runs::may_prune(tx.now, load_database_time(tx))) {
    for (const auto& root : families_ended_before(tx, request.ended_before)) {
      delete_family(tx, root);
    }
    delete_node_history(tx, request.ended_before);
    delete_ledger(tx, request.ended_before - runs::ledger_lifetime);
  }
  return load_stale_folders(tx);
}

Result<std::vector<RunId>> perform(Transaction& tx, const ForgetRuns& request) {
  std::vector<RunId> gone;
  for (const auto& root : request.roots) {
    if (has_family_ended_before(tx, root, request.ended_before) &&
        runs::may_forget(has_kept_changes(tx, root), request.kept)) {
      delete_family(tx, root);
    }
    // A root that was gone already is reported too, so that the request can be sent again.
    if (!is_run_stored(tx, root)) {
      gone.push_back(root);
    }
  }
  return gone;
}

// Anyone who reaches the listener can ask for this, so it writes at most once a second.
Result<Done> perform(Transaction& tx, const CheckStore& /*request*/) {
  if (std::chrono::abs(tx.now - load_checked_at(tx)) >= std::chrono::seconds(1)) {
    save_checked_at(tx);
  }
  return Done{};
}

}  // namespace troupe
