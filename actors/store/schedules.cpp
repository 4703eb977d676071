// The cursors of cron rules, and the runs of their ticks.

#include "drivers/store/schedules.hpp"

#include <utility>

#include "actors/runs/ticks.hpp"
#include "actors/store/families.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/nodes.hpp"
#include "drivers/store/runs.hpp"

namespace troupe {

Result<SyncSchedules::Reply> perform(Transaction& tx, const SyncSchedules& request) {
  auto changes = runs::sync_schedules(load_schedules(tx), request.schedules, tx.now);
  for (const auto& rule : changes.removed) {
    delete_schedule(tx, rule);
  }
  for (const auto& schedule : changes.added) {
    insert_schedule(tx, schedule);
  }
  return std::move(changes.cursors);
}

Result<Done> perform(Transaction& tx, const FireTick& request) {
  if (request.node_started_at && has_unadopted_run(tx, request.rule, *request.node_started_at)) {
    return fail(Fault::unavailable, "the last run of " + request.rule + " is being adopted");
  }
  // The cursor follows a clock that was set back, so it is the run's key that keeps a tick single.
  if (!move_cursor(tx, request.rule, request.tick) || find_duplicate(tx, request.run)) {
    return Done{};
  }
  const auto open = load_open_roots(tx, request.rule);
  if (const auto overlapped = runs::overlapping_run(open, load_lost_nodes(tx))) {
    tx.journal(runs::skipped_tick(*overlapped, request.tick));
  } else {
    insert_run(tx, request.run);
  }
  return Done{};
}

}  // namespace troupe
