// The duty to notify, from the transaction that causes it until it is done or given up.

#include "drivers/store/counters.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

void owe(Transaction& tx, const RunId& run, std::optional<RunState> state, std::string_view reason,
         const std::string& message, const Usage& usage) {
  tx.db.run(
      "INSERT INTO notifications (run_id, root_id, trigger_id, state, reason, message, cost_usd, "
      "created_at, due_at, node) "
      "SELECT run.id, root.id, root.trigger_id, $2, $3, $4, $5, $6, $6, $7 "
      "FROM runs AS run JOIN runs AS root ON root.id = run.root_id WHERE run.id = $1",
      run, state, reason, message, usage.turns == 0 ? std::optional(0.0) : usage.cost_usd, tx.now,
      tx.node);
  tx.journal({.kind = EventKind::notify_due, .run = run});
}

}  // namespace

void notify_of_end(Transaction& tx, const RunId& run, const Verdict& verdict) {
  if (tx.notify_on.ends.contains(verdict.state)) {
    Usage total;
    for (const auto& attempt : load_attempts(tx, run)) {
      total = total + attempt.usage;
    }
    owe(tx, run, verdict.state, name_of(verdict.reason), verdict.message, total);
  }
}

void notify_of_block(Transaction& tx, const RunId& root, const LoopRecord& loop) {
  if (tx.notify_on.blocked) {
    auto cause = loop.message;
    for (const auto& outcome : loop.outcomes) {
      for (const auto& blocker : outcome.blockers) {
        cause += (cause.empty() ? "" : "; ") + blocker;
      }
    }
    owe(tx, root, std::nullopt, name_of(loop.state), cause, family_usage(tx, root));
  }
}

Result<std::optional<Notification>> perform(Transaction& tx, const NextNotification& /*request*/) {
  std::optional<Notification> next;
  for (const auto& row : tx.db.run(
           "SELECT seq, run_id, root_id, trigger_id, state, reason, message, cost_usd, "
           "tries, created_at, due_at FROM notifications WHERE node = $1 ORDER BY seq LIMIT 1",
           tx.node)) {
    auto& [seq, run, root, trigger, state, reason, message, cost, tries, created_at, due_at] =
        next.emplace();
    row.read(seq, run, root, trigger, state, reason, message, cost, tries, created_at, due_at);
  }
  return next;
}

Result<Done> perform(Transaction& tx, const NoteNotifying& request) {
  const auto& tried = request.tried;
  const auto last_trouble = first_value<std::string>(
      tx, "SELECT trouble FROM notifications WHERE seq = $1 AND run_id = $2 AND tries = $3",
      tried.seq, tried.run, tried.tries);
  if (!last_trouble) {
    return Done{};
  }
  if (request.retry_at) {
    tx.db.run(
        "UPDATE notifications SET tries = tries + 1, due_at = $2, trouble = $3 WHERE seq = $1",
        tried.seq, request.retry_at, request.message);
  } else {
    tx.db.run("DELETE FROM notifications WHERE seq = $1", tried.seq);
    tally(tx, notifications_ended, request.outcome == EventKind::notified ? "sent" : "failed");
  }
  // A day of the same trouble is one row of the timeline.
  if (!request.retry_at || *last_trouble != request.message) {
    const bool is_pruned = !any_row(tx, "SELECT 1 FROM runs WHERE id = $1", tried.run);
    tx.journal({.kind = request.outcome,
                .run = is_pruned ? std::nullopt : std::optional(tried.run),
                .message = (is_pruned ? "run " + tried.run.text + ": " : "") + request.message});
  }
  return Done{};
}

}  // namespace troupe
