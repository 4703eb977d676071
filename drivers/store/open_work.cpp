// Lists of the work that a node's actors still have to do.

#include <fmt/core.h>

#include "drivers/store/queries.hpp"
#include "drivers/store/reads.hpp"
#include "messages/stored_family.hpp"

namespace troupe {
namespace {

// An on-demand node stays for a notification's first few tries, which follow each other closely.
constexpr Duration notification_wait = std::chrono::seconds(5);

const std::string unsettled_in_folders = fmt::format(
    "SELECT id, layer_run, layer_attempt, change_intent, "
    "(SELECT workspace FROM runs AS root WHERE root.id = runs.root_id) FROM runs "
    "WHERE change_intent IS NOT NULL AND NOT {} AND home_node = $1 ORDER BY ended_at",
    hosted_root);

const std::string on_demand_work = fmt::format(R"(
SELECT 1 FROM runs WHERE state = {}
UNION ALL SELECT 1 FROM runs WHERE change_intent IS NOT NULL
AND (NOT {} OR on_demand = 1)
UNION ALL SELECT 1 FROM runs WHERE follow_up IS NOT NULL
UNION ALL SELECT 1 FROM execs WHERE ended_at IS NULL
UNION ALL SELECT 1 FROM notifications WHERE seq = (SELECT MIN(seq) FROM notifications) AND due_at <= $1
UNION ALL SELECT 1 FROM runs, node_state WHERE state IN ({}, {}) AND on_demand = 1 AND paused = 0
LIMIT 1)",
                                               literal(RunState::running), hosted_root,
                                               literal(RunState::queued), literal(RunState::held));

}  // namespace

Result<bool> perform(Transaction& tx, const HasOnDemandWork& /*request*/) {
  return any_row(tx, on_demand_work, tx.now + notification_wait);
}

Result<RunningAttempts> perform(Transaction& tx, const ListRunning& /*request*/) {
  RunningAttempts running{.orphaned = attempt_ids(tx.db.run(
                              "SELECT id, attempts FROM runs WHERE state = $2 AND home_node IN "
                              "(SELECT name FROM nodes WHERE lost = 1 AND name <> $1)",
                              tx.node, RunState::running))};
  for (const auto& row : tx.db.run(
           "SELECT id, attempts, cancel_requested FROM runs WHERE state = $2 AND home_node = $1 "
           "UNION ALL SELECT run_id, number, 1 FROM attempts WHERE loss_state = $3 AND node = $1",
           tx.node, RunState::running, LossState::superseded)) {
    auto& attempt = running.own.emplace_back();
    bool is_unwanted = false;
    row.read(attempt.run, attempt.number, is_unwanted);
    if (is_unwanted) {
      running.unwanted.push_back(attempt);
    }
  }
  return running;
}

Result<std::optional<RunId>> perform(Transaction& tx, const NextFollowUp& request) {
  return first_value<RunId>(
      tx,
      "SELECT id FROM runs WHERE follow_up = $1 AND home_node = $2 ORDER BY ended_at, seq LIMIT 1",
      request.kind, tx.node);
}

Result<std::vector<Unsettled>> perform(Transaction& tx, const ListUnsettled& /*request*/) {
  std::vector<Unsettled> list;
  for (const auto& row : tx.db.run(unsettled_in_folders, tx.node)) {
    auto& [run, layer, intent, superseded, folder] = list.emplace_back();
    row.read(run, layer.run, layer.number, intent, folder);
    if (layer.run != run) {
      superseded = attempt_ids(tx.db.run(
          "SELECT id, attempts FROM runs WHERE id = $1 UNION ALL SELECT id, attempts FROM runs "
          "WHERE root_id = $1 AND parent_id IS NOT NULL AND state = $3 AND id <> $2",
          run, layer.run, RunState::completed));
    }
  }
  return list;
}

}  // namespace troupe
