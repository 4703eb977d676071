// Forgetting old runs.

#include "drivers/store/retention.hpp"

#include <algorithm>
#include <map>

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"

namespace troupe {
namespace {

// Keeps the transaction short, since new work waits behind it.
constexpr int batch = 200;
constexpr int delivery_batch = 50'000;

// The ledger is kept for this much longer than runs, so that a year's costs can be compared.
constexpr auto ledger_lifetime = std::chrono::days(400);

// The nodes of a cluster share their history, so one wrong clock could cost them all of it.
constexpr Duration max_lead_on_database = std::chrono::hours(1);

// A family goes as a whole, since its root's changes lie in the folder of its last run.
const std::string old_families = R"(
SELECT id FROM runs WHERE ended_at < $1 AND parent_id IS NULL AND change_intent IS NULL
AND NOT EXISTS (SELECT 1 FROM families
                WHERE families.root_id = runs.id AND (is_open = 1 OR closed_at >= $1))
AND NOT EXISTS (SELECT 1 FROM runs AS member WHERE member.root_id = runs.id
                AND member.parent_id IS NOT NULL AND member.change_intent IS NOT NULL) )";

bool is_ahead_of_the_database(Transaction& tx) {
  return !tx.node.empty() &&
         tx.now > sole_value<Instant>(tx, "SELECT now_ms()") + max_lead_on_database;
}

// Withheld files count, since only the run's diff has them.
bool are_kept(const std::string& stored_changes) {
  const auto changes = decode<Changes>(stored_changes);
  return changes && (changes->state == ChangeState::kept || !changes->withheld.empty());
}

bool has_kept_changes(Transaction& tx, const RunId& root) {
  return std::ranges::any_of(
      tx.db.run(
          "SELECT COALESCE(changes, '') FROM runs WHERE id = $1 UNION ALL "
          "SELECT COALESCE(changes, '') FROM runs WHERE root_id = $1 AND parent_id IS NOT NULL",
          root),
      [](const sql::Row& row) { return are_kept(row.first<std::string>()); });
}

void forget(Transaction& tx, const RunId& run) {
  // A run without attempts has no folder. It is listed all the same, so that a batch of such runs
  // does not look like the last one.
  tx.db.run(
      "INSERT INTO stale_folders SELECT id, COALESCE(number, 0), "
      "CASE WHEN home_node = '' THEN '' ELSE COALESCE(node, $2) END "
      "FROM runs LEFT JOIN attempts ON run_id = id WHERE id = $1",
      run, tx.node);
  tx.count(sole_value<RunState>(tx, "DELETE FROM runs WHERE id = $1 RETURNING state", run), -1);
}

void forget_family(Transaction& tx, const RunId& root) {
  for (const auto& member : members_of(tx, root)) {
    forget(tx, member);
  }
  forget(tx, root);
}

void forget_history(Transaction& tx, Instant before) {
  for (const auto& root :
       run_ids(tx.db.run(old_families + "ORDER BY ended_at LIMIT $2", before, batch))) {
    forget_family(tx, root);
  }
  tx.db.run("DELETE FROM journal WHERE run_id IS NULL AND at < $1", before);
  const Instant forgotten = before - ledger_lifetime;
  tx.db.run(
      "DELETE FROM deliveries WHERE seq IN (SELECT seq FROM deliveries "
      "WHERE received_at < $1 AND decision <> 'pending' LIMIT $2)",
      before, delivery_batch);
  tx.db.run("DELETE FROM fired_events WHERE at < $1", forgotten);
  tx.db.run("DELETE FROM own_commits WHERE at < $1", forgotten);
  tx.db.run("DELETE FROM subjects WHERE at < $1", forgotten);
  tx.db.run(
      "DELETE FROM nodes WHERE lost = 1 AND lease_until < $1 "
      "AND NOT EXISTS (SELECT 1 FROM runs WHERE home_node = name)",
      before);
  tx.db.run("DELETE FROM placements WHERE node NOT IN (SELECT name FROM nodes)");
  tx.db.run("DELETE FROM starts WHERE at < $1", forgotten);
  tx.db.run("DELETE FROM spending WHERE at < $1", forgotten);
}

}  // namespace

Result<std::vector<AttemptId>> perform(Transaction& tx, const PruneRuns& request) {
  for (const auto& attempt : request.removed) {
    tx.db.run("DELETE FROM stale_folders WHERE run_id = $1 AND number = $2", attempt.run,
              attempt.number);
  }
  if (!is_ahead_of_the_database(tx)) {
    forget_history(tx, request.ended_before);
  }
  return attempt_ids(
      tx.db.run("SELECT run_id, number FROM stale_folders WHERE node = $1", tx.node));
}

Result<std::vector<RunId>> perform(Transaction& tx, const ForgetRuns& request) {
  std::vector<RunId> gone;
  for (const auto& root : request.roots) {
    if (any_row(tx, old_families + "AND id = $2", request.ended_before, root) &&
        (request.kept == KeptWork::discard || !has_kept_changes(tx, root))) {
      forget_family(tx, root);
    }
    // One that was gone already is reported too, so that the request can be sent again.
    if (!any_row(tx, "SELECT 1 FROM runs WHERE id = $1", root)) {
      gone.push_back(root);
    }
  }
  return gone;
}

Result<std::vector<EndedFamily>> perform(Transaction& tx, const ListEndedFamilies& /*request*/) {
  std::map<RunId, EndedFamily> families;
  for (auto& root :
       run_ids(tx.db.run(old_families + "AND home_node = $2", Instant::max(), tx.node))) {
    families[root].root = root;
  }
  for (const auto& row : tx.db.run("SELECT root_id, id, attempts, ended_at, COALESCE(changes, '') "
                                   "FROM runs WHERE ended_at IS NOT NULL")) {
    RunId root;
    AttemptId last;
    Instant ended_at;
    std::string changes;
    row.read(root, last.run, last.number, ended_at, changes);
    if (const auto found = families.find(root); found != families.end()) {
      auto& family = found->second;
      family.ended_at = std::max(family.ended_at, ended_at);
      family.has_kept_changes = family.has_kept_changes || are_kept(changes);
      for (int number = 1; number <= last.number; ++number) {
        family.attempts.push_back({last.run, number});
      }
    }
  }
  std::vector<EndedFamily> list;
  list.reserve(families.size());
  for (auto& [root, family] : families) {
    list.push_back(std::move(family));
  }
  return list;
}

}  // namespace troupe
