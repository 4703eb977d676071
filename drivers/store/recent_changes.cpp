#include "drivers/store/recent_changes.hpp"

#include "drivers/store/queries.hpp"
#include "drivers/store/reads.hpp"

namespace troupe {
namespace {

constexpr std::int64_t max_entries = 500;

std::optional<RepositoryName> read_place(sql::Cursor& cursor) {
  std::optional<ForgeName> forge;
  std::optional<std::string> repository;
  cursor.read(forge, repository);
  return forge && repository ? std::optional(RepositoryName{*forge, *repository}) : std::nullopt;
}

// The journal's message for a decision begins with the delivery's id.
std::optional<RepositoryName> place_of_delivery(Transaction& tx, const std::string& message) {
  const auto rows =
      tx.db.run("SELECT forge, repository FROM deliveries WHERE id = $1 ORDER BY seq DESC LIMIT 1",
                message.substr(0, message.rfind(' ')));
  if (rows.empty()) {
    return std::nullopt;
  }
  sql::Cursor cursor{rows.front()};
  return read_place(cursor);
}

std::vector<JournalEntry> entries_after(Transaction& tx, std::int64_t after) {
  std::vector<JournalEntry> entries;
  for (const auto& row :
       tx.db.run("SELECT kind, run_id, root_id, journal.message, forge, repository FROM journal "
                 "LEFT JOIN runs ON runs.id = run_id WHERE journal.seq > $1",
                 after)) {
    sql::Cursor cursor{row};
    auto& entry = entries.emplace_back();
    std::string message;
    cursor.read(entry.kind, entry.run, entry.root, message);
    entry.place = entry.kind == EventKind::delivery_decided && !entry.run
                      ? place_of_delivery(tx, message)
                      : read_place(cursor);
  }
  return entries;
}

std::vector<AttemptAtWork> attempts_at_work(Transaction& tx) {
  static const auto statement =
      "SELECT id, number, root_id, home_node, turns, forge, repository FROM runs "
      "JOIN attempts ON run_id = id AND number = runs.attempts WHERE runs.state = " +
      literal(RunState::running);
  std::vector<AttemptAtWork> attempts;
  for (const auto& row : tx.db.run(statement)) {
    sql::Cursor cursor{row};
    auto& attempt = attempts.emplace_back();
    cursor.read(attempt.id.run, attempt.id.number, attempt.root, attempt.node, attempt.turns);
    attempt.place = read_place(cursor);
  }
  return attempts;
}

}  // namespace

Result<RecentChanges> perform(Transaction& tx, const ReadRecentChanges& request) {
  RecentChanges changes{
      .last = sole_value<std::int64_t>(tx, "SELECT COALESCE(MAX(seq), 0) FROM journal"),
      .attempts = attempts_at_work(tx),
      .repositories = sole_value<std::int64_t>(tx, "SELECT COUNT(*) FROM repositories")};
  // The end of the journal moves back when the newest runs are pruned.
  changes.is_complete = request.after && *request.after <= changes.last &&
                        changes.last - *request.after <= max_entries;
  if (changes.is_complete) {
    changes.entries = entries_after(tx, request.after.value_or(0));
  }
  for (const auto& hash : request.credentials) {
    if (perform(tx, FindCredential{hash}).value()) {
      changes.valid_credentials.insert(hash);
    }
  }
  return changes;
}

}  // namespace troupe
