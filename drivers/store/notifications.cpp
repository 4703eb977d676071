#include "drivers/store/notifications.hpp"

#include "drivers/store/queries.hpp"
#include "drivers/store/reads.hpp"

namespace troupe {

void save_new_notification(Transaction& tx, const Notification& notification) {
  tx.db.run(
      "INSERT INTO notifications (run_id, root_id, trigger_id, state, reason, message, cost_usd, "
      "created_at, due_at, node) "
      "SELECT run.id, root.id, root.trigger_id, $2, $3, $4, $5, $6, $6, $7 "
      "FROM runs AS run JOIN runs AS root ON root.id = run.root_id WHERE run.id = $1",
      notification.run, notification.state, notification.reason, notification.message,
      notification.cost_usd, tx.now, tx.node);
}

Result<std::optional<Notification>> perform(Transaction& tx, const NextNotification& /*request*/) {
  std::optional<Notification> next;
  for (const auto& row : tx.db.run(
           "SELECT seq, run_id, root_id, trigger_id, state, reason, message, cost_usd, "
           "tries, created_at, due_at FROM notifications WHERE node = $1 ORDER BY seq LIMIT 1",
           tx.node)) {
    auto& stored = next.emplace();
    row.read(stored.seq, stored.run, stored.root, stored.trigger, stored.state, stored.reason,
             stored.message, stored.cost_usd, stored.tries, stored.created_at, stored.due_at);
  }
  return next;
}

std::optional<std::string> load_last_trouble(Transaction& tx, const Notification& tried) {
  return first_value<std::string>(
      tx, "SELECT trouble FROM notifications WHERE seq = $1 AND run_id = $2 AND tries = $3",
      tried.seq, tried.run, tried.tries);
}

void save_failed_try(Transaction& tx, const Notification& tried, const std::string& trouble,
                     Instant retry_at) {
  tx.db.run("UPDATE notifications SET tries = tries + 1, due_at = $2, trouble = $3 WHERE seq = $1",
            tried.seq, retry_at, trouble);
}

void delete_notification(Transaction& tx, const Notification& tried) {
  tx.db.run("DELETE FROM notifications WHERE seq = $1", tried.seq);
}

void save_rule_notification(Transaction& tx, const RunId& last_run, const std::string& rule,
                            const std::string& message) {
  tx.db.run(
      "INSERT INTO notifications (run_id, root_id, trigger_id, reason, message, created_at, "
      "due_at, node) VALUES ($1, $1, $2, $3, $4, $5, $5, $6)",
      last_run, rule, EventKind::rule_paused, message, tx.now, tx.node);
}

}  // namespace troupe
