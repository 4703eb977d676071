// What becomes of a node's work when the node is given up, and when it comes back after all.

#include <fmt/core.h>

#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

constexpr std::string_view later_run_on_issue = R"(
SELECT 1 FROM publications AS own
JOIN publications AS other ON other.subject_key = own.subject_key AND other.root_id <> own.root_id
JOIN attempts ON run_id = other.root_id
WHERE own.root_id = $1 AND started_at > (SELECT MAX(started_at) FROM attempts WHERE run_id = $1))";

bool issue_has_moved_on(Transaction& tx, const RunId& root) {
  return !tx.db.run(later_run_on_issue, root).empty();
}

struct LostAttempt {
  AttemptId id;
  RunId root;
  RunState state{};      // Of its run.
  bool is_last = false;  // No later attempt has begun, and nobody has asked for a new round.
  double kept_usd = 0;
};

bool is_superseded(Transaction& tx, const LostAttempt& lost) {
  if (!lost.is_last || (lost.state != RunState::unknown_exit && lost.state != RunState::queued)) {
    return true;
  }
  if (lost.id.run == lost.root) {
    return issue_has_moved_on(tx, lost.root);
  }
  return tx.db
      .run("SELECT 1 FROM families WHERE root_id = $1 AND is_open = 1 AND halted IS NULL",
           lost.root)
      .empty();
}

// From here on it is like any attempt that a restarted node finds running.
void reopen(Transaction& tx, const LostAttempt& lost) {
  const auto& [run, number] = lost.id;
  tx.db.run(
      "UPDATE attempts SET state = 'running', reason = NULL, message = NULL, ended_at = NULL, "
      "fate = NULL, kept_usd = 0 WHERE run_id = $1 AND number = $2",
      run, number);
  tx.move_run(run, lost.state, RunState::running);
  tx.db.run("UPDATE runs SET change_intent = NULL, changes = NULL WHERE id = $1", run);
  tx.db.run("UPDATE runs SET reserved_usd = $2 WHERE id = $1", lost.root, lost.kept_usd);
  tx.journal({.kind = EventKind::corrected,
              .run = run,
              .attempt = number,
              .state = RunState::running,
              .message = "its node is back"});
  announce(tx, run);
}

}  // namespace

Result<Done> perform(Transaction& tx, const LoseAttempt& request) {
  const auto& [run, number] = request.attempt;
  for (const auto& row : tx.db.run(
           "UPDATE attempts SET fate = 'lost', kept_usd = (SELECT reserved_usd FROM runs "
           "WHERE id = (SELECT root_id FROM runs WHERE id = $1)) WHERE run_id = $1 AND number = $2 "
           "AND state = 'running' AND node IN (SELECT name FROM nodes WHERE lost = 1) RETURNING "
           "node",
           run, number)) {
    const Verdict verdict{RunState::unknown_exit, Reason::node_lost,
                          fmt::format("the lease of {} ran out", row.first<std::string>())};
    static_cast<void>(
        perform(tx, FinishAttempt{request.attempt, verdict, Recorder::worker_supervisor, tx.now,
                                  request.retry_at}));
  }
  return Done{};
}

// All that needs none of its files. Its attempts are for the worker supervisor to record.
void take_over_from(Transaction& tx, const std::string& lost) {
  tx.db.run("UPDATE deliveries SET node = $2 WHERE node = $1 AND decision = 'pending'", lost,
            tx.node);
  tx.db.run("UPDATE notifications SET node = $2 WHERE node = $1", lost, tx.node);
  tx.db.run("UPDATE publications SET speaker = $2 WHERE speaker = $1", lost, tx.node);
  lose_execs(tx, lost);
}

void take_back_work(Transaction& tx) {
  for (const auto& root :
       run_ids(tx.db.run("SELECT id FROM families JOIN runs "
                         "ON id = families.root_id WHERE is_open = 1 AND home = $1",
                         tx.node))) {
    if (issue_has_moved_on(tx, root)) {
      halt_family(tx, root, "a later run on its issue began while its node was away");
      static_cast<void>(perform(tx, CancelRun{{root.text}}));
    }
  }
  for (const auto& row :
       tx.db.run("SELECT id, number, root_id, runs.state, "
                 "number = runs.attempts AND number > earlier_attempts, kept_usd "
                 "FROM attempts JOIN runs ON id = run_id WHERE fate = 'lost' AND node = $1",
                 tx.node)) {
    LostAttempt lost;
    row.read(lost.id.run, lost.id.number, lost.root, lost.state, lost.is_last, lost.kept_usd);
    if (is_superseded(tx, lost)) {
      tx.db.run("UPDATE attempts SET fate = 'superseded' WHERE run_id = $1 AND number = $2",
                lost.id.run, lost.id.number);
    } else {
      reopen(tx, lost);
    }
  }
}

}  // namespace troupe
