#include "drivers/store/schedules.hpp"

#include <fmt/core.h>

#include "drivers/store/queries.hpp"

namespace troupe {
namespace {

// The last comparison is spelt so that SQLite reads the short index of unsettled runs, and not all
// of the rule's runs.
const std::string open_roots_statement = fmt::format(R"(
SELECT id, state, home_node, COALESCE(subject_key, '') FROM (
  SELECT id, state, home_node FROM runs
  WHERE trigger_id = $1 AND ended_at IS NULL AND parent_id IS NULL
  UNION ALL SELECT id, state, home_node FROM families CROSS JOIN runs
  WHERE is_open = 1 AND id = families.root_id AND trigger_id = $1
  UNION ALL SELECT id, state, home_node FROM runs
  WHERE change_intent IS NOT NULL AND {} AND trigger_id || '' = $1
  UNION ALL SELECT id, state, home_node FROM runs WHERE awaits_answer = 1 AND trigger_id = $1
) AS roots LEFT JOIN publications ON root_id = id)",
                                                     hosted_root);

}  // namespace

std::vector<StoredSchedule> load_schedules(Transaction& tx) {
  std::vector<StoredSchedule> schedules;
  for (const auto& row : tx.db.run("SELECT rule, schedule, seen_until FROM schedules")) {
    auto& [rule, schedule, seen_until] = schedules.emplace_back();
    row.read(rule, schedule, seen_until);
  }
  return schedules;
}

void insert_schedule(Transaction& tx, const StoredSchedule& schedule) {
  tx.db.run("INSERT INTO schedules VALUES ($1, $2, $3)", schedule.rule, schedule.schedule,
            schedule.seen_until);
}

void delete_schedule(Transaction& tx, const std::string& rule) {
  tx.db.run("DELETE FROM schedules WHERE rule = $1", rule);
}

bool move_cursor(Transaction& tx, const std::string& rule, Instant tick) {
  return any_row(tx,
                 "INSERT INTO schedules VALUES ($1, '', $2) ON CONFLICT (rule) DO UPDATE "
                 "SET seen_until = $2 WHERE schedules.seen_until <> $2 RETURNING 1",
                 rule, tick);
}

std::vector<OpenRoot> load_open_roots(Transaction& tx, const std::string& rule) {
  std::vector<OpenRoot> roots;
  for (const auto& row : tx.db.run(open_roots_statement, rule)) {
    auto& root = roots.emplace_back();
    row.read(root.id, root.state, root.home_node, root.rule_key);
  }
  return roots;
}

bool has_unadopted_run(Transaction& tx, const std::string& rule, Instant since) {
  return any_row(tx,
                 "SELECT 1 FROM runs WHERE trigger_id = $1 AND ended_at IS NULL AND home_node = $3 "
                 "AND state = $4 AND NOT EXISTS (SELECT 1 FROM journal WHERE run_id = runs.id "
                 "AND at >= $2 AND kind IN ($5, $6, $7))",
                 rule, since, tx.node, RunState::running, EventKind::claimed, EventKind::started,
                 EventKind::adopted);
}

}  // namespace troupe
