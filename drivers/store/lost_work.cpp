// What becomes of a node's work when the node is given up, and when it comes back after all.

#include <fmt/core.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

constexpr std::string_view later_run_on_issue = R"(
SELECT 1 FROM publications AS own
JOIN publications AS other ON other.subject_key = own.subject_key AND other.root_id <> own.root_id
JOIN attempts ON run_id = other.root_id
WHERE own.root_id = $1 AND started_at > (SELECT MAX(started_at) FROM attempts WHERE run_id = $1))";

bool issue_has_moved_on(Transaction& tx, const RunId& root) {
  return any_row(tx, later_run_on_issue, root);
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
  return !is_family_open(tx, lost.root) || is_halted(tx, lost.root);
}

// From here on it is like any attempt that a restarted node finds running.
void reopen(Transaction& tx, const LostAttempt& lost) {
  const auto& [run, number] = lost.id;
  tx.db.run(
      "UPDATE attempts SET state = 'running', reason = NULL, message = NULL, ended_at = NULL, "
      "loss_state = NULL, kept_usd = 0 WHERE run_id = $1 AND number = $2",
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

std::vector<RunId> own_open_families(Transaction& tx) {
  return run_ids(
      tx.db.run("SELECT id FROM families JOIN runs ON id = families.root_id WHERE is_open = 1 AND "
                "home_node = $1",
                tx.node));
}

void end_family(Transaction& tx, const RunId& root, const std::string& cause) {
  halt_family(tx, root, cause);
  static_cast<void>(perform(tx, CancelRun{{root.text}}));
}

}  // namespace

Result<Done> perform(Transaction& tx, const LoseAttempt& request) {
  const auto& [run, number] = request.attempt;
  for (const auto& row : tx.db.run(
           "UPDATE attempts SET loss_state = 'lost', kept_usd = (SELECT reserved_usd FROM runs "
           "WHERE id = (SELECT root_id FROM runs WHERE id = $1)) WHERE run_id = $1 AND number = $2 "
           "AND state = 'running' AND node IN (SELECT name FROM nodes WHERE lost = 1) "
           "RETURNING node",
           run, number)) {
    const Verdict verdict{RunState::unknown_exit, Reason::node_lost,
                          fmt::format("the lease of {} ran out", row.first<std::string>())};
    static_cast<void>(
        perform(tx, FinishAttempt{request.attempt, verdict, Recorder::worker_supervisor, tx.now,
                                  request.retry_at}));
    // The attempt keeps the reservation, and a retry has to find room for one of its own. The end
    // of a run releases it too, but a run that is retried has not ended.
    tx.db.run("UPDATE runs SET reserved_usd = 0 WHERE id = $1", run);
  }
  return Done{};
}

// All that needs none of its files. Its attempts are for the worker supervisor to record.
void take_over_from(Transaction& tx, const std::string& lost) {
  tx.db.run("UPDATE deliveries SET node = $2 WHERE node = $1 AND decision = 'pending'", lost,
            tx.node);
  tx.db.run("UPDATE notifications SET node = $2 WHERE node = $1", lost, tx.node);
  tx.db.run("UPDATE publications SET publishing_node = $2 WHERE publishing_node = $1", lost,
            tx.node);
  lose_execs(tx, lost);
}

// Nothing is to be done with them, so they need not wait for their node to list them.
void keep_stranded_changes(Transaction& tx) {
  for (const auto& row : tx.db.run("SELECT id, home_node FROM runs JOIN nodes ON name = home_node "
                                   "WHERE change_intent = 'keep' AND (forge IS NULL OR parent_id "
                                   "IS NOT NULL) AND lost = 1")) {
    RunId run;
    std::string home;
    row.read(run, home);
    note_changes(
        tx, run,
        {.state = ChangeState::kept, .message = "they are on " + home + ", which is lost"});
  }
}

bool supersede_lost(Transaction& tx, const RunId& run) {
  return any_row(
      tx,
      "UPDATE attempts SET loss_state = 'superseded' WHERE run_id = $1 AND loss_state = 'lost' "
      "RETURNING 1",
      run);
}

// This node has its predecessor's name, but none of its folders. Their absence must not pass for
// proof that an attempt never began, or that it changed nothing.
void write_off_files(Transaction& tx) {
  const auto cause = fmt::format("its files were lost when {} was replaced", tx.node);
  tx.db.run(
      "UPDATE attempts SET boot_id = '' WHERE node = $1 AND (ended_at IS NULL OR loss_state IS NOT "
      "NULL)",
      tx.node);
  lose_execs(tx, tx.node);
  for (const auto& root : own_open_families(tx)) {
    end_family(tx, root, cause);
  }
  const Changes lost{.state = ChangeState::kept, .message = cause};
  for (const auto& run : run_ids(tx.db.run(
           "SELECT id FROM runs WHERE change_intent IS NOT NULL AND home_node = $1", tx.node))) {
    if (announce(tx, run)) {
      tx.db.run("UPDATE publications SET shipment = $2 WHERE root_id = $1", run,
                encode(Shipment{lost}));
    } else {
      note_changes(tx, run, lost);
    }
  }
}

void take_back_work(Transaction& tx) {
  for (const auto& root : own_open_families(tx)) {
    if (issue_has_moved_on(tx, root)) {
      end_family(tx, root, "a later run on its issue began while its node was away");
    }
  }
  for (const auto& root :
       run_ids(tx.db.run("SELECT id FROM runs JOIN publications ON publications.root_id = id "
                         "WHERE change_intent = 'apply' AND by_hand = 0 AND home_node = $1",
                         tx.node))) {
    if (issue_has_moved_on(tx, root)) {
      intend_changes(tx, root, ChangeIntent::keep);
    }
  }
  for (const auto& row :
       tx.db.run("SELECT id, number, root_id, runs.state, "
                 "number = runs.attempts AND number > earlier_attempts, kept_usd "
                 "FROM attempts JOIN runs ON id = run_id WHERE loss_state = 'lost' AND node = $1",
                 tx.node)) {
    LostAttempt lost;
    row.read(lost.id.run, lost.id.number, lost.root, lost.state, lost.is_last, lost.kept_usd);
    if (is_superseded(tx, lost)) {
      tx.db.run("UPDATE attempts SET loss_state = 'superseded' WHERE run_id = $1 AND number = $2",
                lost.id.run, lost.id.number);
    } else {
      reopen(tx, lost);
    }
  }
}

}  // namespace troupe
