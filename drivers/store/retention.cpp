// Forgetting old runs.

#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

// Keeps the transaction short, since new work waits behind it.
constexpr int batch = 200;
constexpr int delivery_batch = 50'000;

// Whatever `retention` says, so that a year's costs can be compared.
constexpr auto ledger_lifetime = std::chrono::days(400);

// A family goes as a whole, since its root's changes lie in the folder of its last run.
constexpr std::string_view old_families = R"(
SELECT id FROM runs WHERE ended_at < $1 AND parent_id IS NULL AND change_intent IS NULL
AND NOT EXISTS (SELECT 1 FROM families
                WHERE families.root_id = runs.id AND (is_open = 1 OR closed_at >= $1))
AND NOT EXISTS (SELECT 1 FROM runs AS member WHERE member.root_id = runs.id
                AND member.parent_id IS NOT NULL AND member.change_intent IS NOT NULL)
ORDER BY ended_at LIMIT $2)";

void forget(Transaction& tx, const RunId& run) {
  // A run without attempts has no folder. It is listed all the same, so that a batch of such runs
  // does not look like the last one.
  tx.db.run(
      "INSERT INTO stale_folders SELECT id, COALESCE(number, 0), "
      "CASE WHEN home = '' THEN '' ELSE COALESCE(node, $2) END "
      "FROM runs LEFT JOIN attempts ON run_id = id WHERE id = $1",
      run, tx.node);
  tx.count(sole_value<RunState>(tx, "DELETE FROM runs WHERE id = $1 RETURNING state", run), -1);
}

}  // namespace

Result<std::vector<AttemptId>> perform(Transaction& tx, const PruneRuns& request) {
  for (const auto& attempt : request.removed) {
    tx.db.run("DELETE FROM stale_folders WHERE run_id = $1 AND number = $2", attempt.run,
              attempt.number);
  }
  for (const auto& root : run_ids(tx.db.run(old_families, request.ended_before, batch))) {
    for (const auto& member : members_of(tx, root)) {
      forget(tx, member);
    }
    forget(tx, root);
  }
  tx.db.run("DELETE FROM journal WHERE run_id IS NULL AND at < $1", request.ended_before);
  const Instant forgotten = std::min<Instant>(request.ended_before, tx.now - ledger_lifetime);
  tx.db.run(
      "DELETE FROM deliveries WHERE seq IN (SELECT seq FROM deliveries "
      "WHERE received_at < $1 AND decision <> 'pending' LIMIT $2)",
      request.ended_before, delivery_batch);
  tx.db.run("DELETE FROM fired_events WHERE at < $1", forgotten);
  tx.db.run("DELETE FROM own_commits WHERE at < $1", forgotten);
  tx.db.run("DELETE FROM subjects WHERE at < $1", forgotten);
  tx.db.run(
      "DELETE FROM nodes WHERE lost = 1 AND lease_until < $1 "
      "AND NOT EXISTS (SELECT 1 FROM runs WHERE home = name)",
      request.ended_before);
  tx.db.run("DELETE FROM placements WHERE node NOT IN (SELECT name FROM nodes)");
  tx.db.run("DELETE FROM starts WHERE at < $1", forgotten);
  tx.db.run("DELETE FROM spending WHERE at < $1", forgotten);
  return attempt_ids(
      tx.db.run("SELECT run_id, number FROM stale_folders WHERE node = $1", tx.node));
}

}  // namespace troupe
