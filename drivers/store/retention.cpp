#include "drivers/store/retention.hpp"

#include <algorithm>
#include <map>

#include "drivers/store/codecs.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/runs.hpp"
#include "drivers/store/watches.hpp"
#include "messages/deliveries.hpp"

namespace troupe {
namespace {

// These limits keep the transaction short, since new work waits behind it.
constexpr int family_batch = 200;
constexpr int delivery_batch = 50'000;

// A family is deleted as a whole, since its root's changes lie in the folder of its last run. It
// stays for as long as an answer or its continuation may need it.
const std::string old_families = R"(
SELECT id FROM runs WHERE ended_at < $1 AND parent_id IS NULL AND change_intent IS NULL
AND awaits_answer = 0
AND (continued_by IS NULL OR NOT EXISTS (
  WITH RECURSIVE chain (id) AS (
    SELECT runs.continued_by
    UNION ALL SELECT link.continued_by FROM chain JOIN runs AS link ON link.id = chain.id)
  SELECT 1 FROM chain JOIN runs AS later ON later.id = chain.id
  WHERE later.ended_at IS NULL OR later.ended_at >= $1 OR later.awaits_answer = 1))
AND NOT EXISTS (SELECT 1 FROM families
                WHERE families.root_id = runs.id AND (is_open = 1 OR closed_at >= $1))
AND NOT EXISTS (SELECT 1 FROM runs AS member WHERE member.root_id = runs.id
                AND member.parent_id IS NOT NULL AND member.change_intent IS NOT NULL) )";

// Withheld files count as kept, since only the run's diff has them.
bool are_kept(const std::string& stored_changes) {
  const auto changes = decode<Changes>(stored_changes);
  return changes && (changes->state == ChangeState::kept || !changes->withheld.empty());
}

void delete_run(Transaction& tx, const RunId& run) {
  // A run without attempts has no folder. It is listed all the same, so that a batch of such runs
  // does not look like the last one.
  tx.db.run(
      "INSERT INTO stale_folders SELECT id, COALESCE(number, 0), "
      "CASE WHEN home_node = '' THEN '' ELSE COALESCE(node, $2) END "
      "FROM runs LEFT JOIN attempts ON run_id = id WHERE id = $1",
      run, tx.node);
  adjust_run_count(
      tx, sole_value<RunState>(tx, "DELETE FROM runs WHERE id = $1 RETURNING state", run), -1);
}

}  // namespace

std::optional<Instant> load_database_time(Transaction& tx) {
  return tx.node.empty() ? std::nullopt : first_value<Instant>(tx, "SELECT now_ms()");
}

std::vector<RunId> families_ended_before(Transaction& tx, Instant time) {
  return all_values<RunId>(tx, old_families + "ORDER BY ended_at LIMIT $2", time, family_batch);
}

bool has_family_ended_before(Transaction& tx, const RunId& root, Instant time) {
  return any_row(tx, old_families + "AND id = $2", time, root);
}

bool has_kept_changes(Transaction& tx, const RunId& root) {
  return std::ranges::any_of(
      tx.db.run(
          "SELECT COALESCE(changes, '') FROM runs WHERE id = $1 UNION ALL "
          "SELECT COALESCE(changes, '') FROM runs WHERE root_id = $1 AND parent_id IS NOT NULL",
          root),
      [](const sql::Row& row) { return are_kept(row.first<std::string>()); });
}

void delete_family(Transaction& tx, const RunId& root) {
  for (const auto& member : members_of(tx, root)) {
    delete_run(tx, member);
  }
  delete_run(tx, root);
}

void delete_node_history(Transaction& tx, Instant before) {
  tx.db.run("DELETE FROM journal WHERE run_id IS NULL AND at < $1", before);
  tx.db.run(
      "DELETE FROM deliveries WHERE seq IN (SELECT seq FROM deliveries "
      "WHERE received_at < $1 AND decision <> $3 LIMIT $2)",
      before, delivery_batch, DeliveryDecision::pending);
  tx.db.run(
      "DELETE FROM nodes WHERE lost = 1 AND lease_until < $1 "
      "AND NOT EXISTS (SELECT 1 FROM runs WHERE home_node = name)",
      before);
  tx.db.run("DELETE FROM placements WHERE node NOT IN (SELECT name FROM nodes)");
}

void delete_ledger(Transaction& tx, Instant before) {
  tx.db.run("DELETE FROM fired_events WHERE at < $1", before);
  tx.db.run("DELETE FROM own_commits WHERE at < $1", before);
  tx.db.run("DELETE FROM subjects WHERE at < $1", before);
  tx.db.run("DELETE FROM pull_requests WHERE changed_at < $1 AND check_at IS NULL", before);
  tx.db.run("DELETE FROM rule_runs WHERE ended_at < $1", before);
  tx.db.run("DELETE FROM rule_standings WHERE at < $1 AND pause_cause IS NULL", before);
  tx.db.run("DELETE FROM sightings WHERE at < $1", Instant(tx.now - watch_lifetime));
  tx.db.run("DELETE FROM watches WHERE is_in_repos = 0 AND heard_at < $1",
            Instant(tx.now - watch_lifetime));
  tx.db.run("DELETE FROM rounds WHERE at < $1", before);
  tx.db.run("DELETE FROM stops WHERE at < $1", before);
  tx.db.run("DELETE FROM own_labels WHERE at < $1", before);
  tx.db.run("DELETE FROM stranger_runs WHERE at < $1", before);
  tx.db.run("DELETE FROM starts WHERE at < $1", before);
  tx.db.run("DELETE FROM spending WHERE at < $1", before);
}

std::vector<AttemptId> load_stale_folders(Transaction& tx) {
  return attempt_ids(
      tx.db.run("SELECT run_id, number FROM stale_folders WHERE node = $1", tx.node));
}

void delete_stale_folder(Transaction& tx, const AttemptId& attempt) {
  tx.db.run("DELETE FROM stale_folders WHERE run_id = $1 AND number = $2", attempt.run,
            attempt.number);
}

Result<std::vector<EndedFamily>> perform(Transaction& tx, const ListEndedFamilies& /*request*/) {
  std::map<RunId, EndedFamily> families;
  for (auto& root :
       all_values<RunId>(tx, old_families + "AND home_node = $2", Instant::max(), tx.node)) {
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
