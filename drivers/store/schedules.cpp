// How far each cron rule has come.

#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {

Result<SyncSchedules::Reply> perform(Transaction& tx, const SyncSchedules& request) {
  SyncSchedules::Reply cursors;
  for (const auto& row : tx.db.run("SELECT rule, schedule, seen_until FROM schedules")) {
    std::string rule;
    std::string schedule;
    Instant seen_until;
    row.read(rule, schedule, seen_until);
    const auto wanted = request.schedules.find(rule);
    if (wanted != request.schedules.end() && wanted->second == schedule) {
      cursors[rule] = seen_until;
    } else {
      tx.db.run("DELETE FROM schedules WHERE rule = $1", rule);
    }
  }
  for (const auto& [rule, schedule] : request.schedules) {
    if (cursors.emplace(rule, tx.now).second) {
      tx.db.run("INSERT INTO schedules VALUES ($1, $2, $3)", rule, schedule, tx.now);
    }
  }
  return cursors;
}

Result<Done> perform(Transaction& tx, const FireTick& request) {
  if (request.node_started_at &&
      any_row(tx,
              "SELECT 1 FROM runs WHERE trigger_id = $1 AND ended_at IS NULL AND home_node = $3 "
              "AND state = 'running' "
              "AND NOT EXISTS (SELECT 1 FROM journal WHERE run_id = runs.id AND at >= $2 "
              "AND kind IN ('claimed', 'started', 'adopted'))",
              request.rule, request.node_started_at, tx.node)) {
    return fail(Fault::unavailable, "the last run of " + request.rule + " is being adopted");
  }
  // The cursor follows a clock that was set back. It is the run's key that keeps a tick single.
  // A node that lacks the rule may have removed the cursor.
  const bool repeated =
      !any_row(tx,
               "INSERT INTO schedules VALUES ($1, '', $2) ON CONFLICT (rule) DO UPDATE "
               "SET seen_until = $2 WHERE schedules.seen_until <> $2 RETURNING 1",
               request.rule, request.tick);
  if (repeated || find_twin(tx, request.run)) {
    return Done{};
  }
  const auto open = first_value<RunId>(
      tx,
      "SELECT root_id FROM runs WHERE trigger_id = $1 AND ended_at IS NULL AND parent_id IS NULL "
      "UNION ALL SELECT id FROM families CROSS JOIN runs WHERE is_open = 1 "
      "AND id = families.root_id AND trigger_id = $1 "
      "AND home_node NOT IN (SELECT name FROM nodes WHERE lost = 1) LIMIT 1",
      request.rule);
  if (!open) {
    insert_run(tx, request.run);
  } else {
    tx.journal({.kind = EventKind::tick_skipped,
                .run = open,
                .message = "the tick of " + format_instant(request.tick) +
                           " was skipped, since it would overlap this run"});
  }
  return Done{};
}

}  // namespace troupe
