// What follows from a run's end. It is stored in the transaction of the verdict, so that no crash
// can come between the two.

#include <fmt/core.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/counters.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

void release_reservation(Transaction& tx, const RunId& root) {
  tx.db.run("UPDATE runs SET reserved_usd = 0 WHERE id = $1 AND reserved_usd > 0", root);
}

void schedule(Transaction& tx, const RunId& run, FollowUp kind) {
  tx.db.run("UPDATE runs SET follow_up = $2 WHERE id = $1", run, kind);
  tx.journal({.kind = EventKind::follow_up_due, .run = run, .message = std::string(name_of(kind))});
}

bool is_at_work(Transaction& tx, const RunId& root) {
  return any_row(tx,
                 "SELECT 1 FROM runs WHERE id = $1 AND follow_up IS NOT NULL UNION ALL "
                 "SELECT 1 FROM runs WHERE root_id = $1 AND parent_id IS NOT NULL "
                 "AND (ended_at IS NULL OR follow_up IS NOT NULL)",
                 root);
}

std::optional<std::string> unfinished_child(Transaction& tx, const RunId& root) {
  for (const auto& row :
       tx.db.run("SELECT id, state FROM runs WHERE root_id = $1 AND parent_id IS NOT NULL "
                 "AND role = 'child' AND state <> 'completed' ORDER BY seq LIMIT 1",
                 root)) {
    RunId child;
    RunState state{};
    row.read(child, state);
    return fmt::format("the child run {} ended as {}", child.text, name_of(state));
  }
  return std::nullopt;
}

// The family's next run starts from this one's work.
void build_on(Transaction& tx, const RunId& root, const AttemptId& attempt,
              const AttemptOutputs& outputs) {
  tx.db.run("UPDATE families SET base_run = $2, base_attempt = $3 WHERE root_id = $1", root,
            attempt.run, attempt.number);
  if (outputs.layer) {
    tx.db.run("UPDATE runs SET layer_run = $2, layer_attempt = $3 WHERE id = $1", root, attempt.run,
              attempt.number);
  }
  if (outputs.layer == ChangeIntent::keep) {
    halt_family(tx, root,
                "the machine restarted, and may have torn the files of " + attempt.run.text);
  }
}

}  // namespace

void follow_end(Transaction& tx, const RunId& run, const AttemptOutputs& outputs) {
  Role role{};
  RunId root;
  AttemptId attempt{run};
  bool completed = false;
  bool cancel_requested = false;
  bool has_declared = false;
  Reason reason{};
  tx.db
      .run(
          "SELECT role, root_id, attempts, state = 'completed', reason, cancel_requested, "
          "EXISTS (SELECT 1 FROM families WHERE families.root_id = $1) FROM runs WHERE id = $1",
          run)
      .at(0)
      .read(role, root, attempt.number, completed, reason, cancel_requested, has_declared);
  // Its layers are on that node, so the family can only wait to hear how the run really ended.
  if (role != Role::root && reason == Reason::node_lost && !is_halted(tx, root)) {
    release_reservation(tx, root);
    return;
  }
  const bool has_outbox = outputs.has_outbox && may_chain(role);
  if (role == Role::root && !(completed && (has_outbox || has_declared))) {
    release_reservation(tx, run);
    if (completed) {
      note_success(tx, run);
    }
    // Without a layer this concerns only a forge's run, which has worked in its checkout.
    const auto usual = completed ? ChangeIntent::apply : ChangeIntent::keep;
    intend_changes(tx, run, outputs.layer.value_or(usual));
    return;
  }
  if (role == Role::root) {
    tx.db.run(
        "INSERT INTO families (root_id, is_open, halted) VALUES ($1, 1, $2) "
        "ON CONFLICT (root_id) DO UPDATE SET is_open = 1, halted = excluded.halted",
        run, cancel_requested ? std::optional<std::string>("it was cancelled") : std::nullopt);
  }
  if (!completed) {
    intend_changes(tx, run, ChangeIntent::keep);
  } else if (role != Role::pass) {
    build_on(tx, root, attempt, outputs);
  }
  if (completed && has_outbox) {
    schedule(tx, run, FollowUp::outbox);
  }
  advance_family(tx, root);
}

// Once its runs have ended and their outboxes are read, a family goes to the Loop, or ends.
void advance_family(Transaction& tx, const RunId& root) {
  if (is_at_work(tx, root)) {
    return;
  }
  std::optional<std::string> halted;
  bool has_declared = false;
  std::string loop;
  tx.db
      .run("SELECT halted, declared <> '[]', COALESCE(loop, '') FROM families WHERE root_id = $1",
           root)
      .at(0)
      .read(halted, has_declared, loop);
  if (const auto cause = halted ? halted : unfinished_child(tx, root)) {
    auto record = decode<LoopRecord>(loop).value_or(LoopRecord{});
    record.state = LoopState::incomplete;
    record.message = *cause;
    close_family(tx, root, record);
  } else if (has_declared) {
    schedule(tx, root, FollowUp::loop);
  } else {
    close_family(tx, root, std::nullopt);
  }
}

void close_family(Transaction& tx, const RunId& root, const std::optional<LoopRecord>& loop) {
  tx.db.run("UPDATE families SET is_open = 0, loop = $2, closed_at = $3 WHERE root_id = $1", root,
            loop ? std::optional(encode(*loop)) : std::nullopt, tx.now);
  release_reservation(tx, root);
  if (loop) {
    tx.journal({.kind = EventKind::loop_ended,
                .run = root,
                .message = fmt::format("{}{}{}", name_of(loop->state),
                                       loop->message.empty() ? "" : ": ", loop->message)});
    tally(tx, loop_outcomes, name_of(loop->state));
  }
  const bool held_back = loop && holds_changes_back(loop->state);
  if (held_back) {
    notify_of_block(tx, root, *loop);
  } else {
    note_success(tx, root);
  }
  intend_changes(tx, root, held_back ? ChangeIntent::keep : ChangeIntent::apply);
}

void halt_family(Transaction& tx, const RunId& root, const std::string& cause) {
  tx.db.run("UPDATE families SET halted = $2 WHERE root_id = $1 AND halted IS NULL", root, cause);
}

bool is_halted(Transaction& tx, const RunId& root) {
  return any_row(tx, "SELECT 1 FROM families WHERE root_id = $1 AND halted IS NOT NULL", root);
}

bool is_family_open(Transaction& tx, const RunId& root) {
  return any_row(tx, "SELECT 1 FROM families WHERE root_id = $1 AND is_open = 1", root);
}

std::vector<RunId> members_of(Transaction& tx, const RunId& root) {
  return run_ids(tx.db.run(
      "SELECT id FROM runs WHERE root_id = $1 AND parent_id IS NOT NULL ORDER BY seq", root));
}

}  // namespace troupe
