#include "drivers/store/watches.hpp"

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "messages/repository_choice.hpp"

namespace troupe {

std::vector<WatchTimes> load_watch_times(Transaction& tx, const ForgeName& forge) {
  std::vector<WatchTimes> all;
  for (const auto& row :
       tx.db.run("SELECT folded_name, is_listed, active_at, tried_at, due_at FROM watches "
                 "WHERE forge = $1 AND (is_listed = 1 OR heard_at > $2)",
                 forge, Instant(tx.now - watch_lifetime))) {
    auto& times = all.emplace_back();
    row.read(times.name, times.is_listed, times.active_at, times.tried_at, times.due_at);
  }
  return all;
}

Watch load_watch(Transaction& tx, const ForgeName& forge, const std::string& name) {
  const auto rows = tx.db.run(
      "SELECT repository, locator, is_listed, first_heard_at, first_event_at, covered_at, "
      "is_unheard, active_at, tried_at, failures, version, poll_cursor FROM watches "
      "WHERE forge = $1 AND folded_name = $2",
      forge, name);
  Watch watch;
  std::string cursor;
  rows.at(0).read(watch.repository.full_name, watch.repository.locator, watch.is_listed,
                  watch.first_heard_at, watch.first_event_at, watch.covered_at, watch.is_unheard,
                  watch.active_at, watch.tried_at, watch.failures, watch.version, cursor);
  watch.cursor = decode<PollCursor>(cursor);
  return watch;
}

void save_listed_watch(Transaction& tx, const ForgeName& forge, const RepositoryRef& repository) {
  tx.db.run(
      "INSERT INTO watches (forge, folded_name, repository, locator, is_listed, due_at) "
      "VALUES ($1, $2, $3, $4, 1, $5) ON CONFLICT (forge, folded_name) DO UPDATE "
      "SET is_listed = 1, due_at = excluded.due_at",
      forge, folded_name(repository.full_name), repository.full_name, repository.locator, tx.now);
}

void unlist_watch(Transaction& tx, const ForgeName& forge, const std::string& name) {
  tx.db.run("DELETE FROM watches WHERE forge = $1 AND folded_name = $2 AND heard_at = 0", forge,
            name);
  tx.db.run("UPDATE watches SET is_listed = 0 WHERE forge = $1 AND folded_name = $2", forge, name);
}

void delete_watches(Transaction& tx, const ForgeName& forge) {
  tx.db.run("DELETE FROM watches WHERE forge = $1", forge);
}

bool save_poll(Transaction& tx, const NotePoll& poll) {
  const auto& watch = poll.watch;
  return any_row(tx,
                 "UPDATE watches SET version = version + 1, poll_cursor = $4, active_at = $5, "
                 "tried_at = $6, failures = $7, due_at = $8 "
                 "WHERE forge = $1 AND folded_name = $2 AND version = $3 RETURNING 1",
                 poll.forge, folded_name(watch.repository.full_name), watch.version,
                 watch.cursor ? encode(*watch.cursor) : "", watch.active_at, watch.tried_at,
                 watch.failures, poll.due_at);
}

void save_unheard_event(Transaction& tx, const NotePoll& poll, Instant due_at) {
  tx.db.run(
      "UPDATE watches SET is_unheard = 1, due_at = COALESCE(due_at, $3) "
      "WHERE forge = $1 AND folded_name = $2",
      poll.forge, folded_name(poll.watch.repository.full_name), due_at);
}

void save_hearing(Transaction& tx, const ForgeName& forge, const Hearing& heard) {
  const auto& repository = heard.repository;
  tx.db.run(R"(
INSERT INTO watches (forge, folded_name, repository, locator, first_heard_at, first_event_at,
                     heard_at, active_at, tried_at)
VALUES ($1, $2, $3, $4, $5, $6, $5, $5, $5) ON CONFLICT (forge, folded_name) DO UPDATE
SET heard_at = $5, active_at = $5, is_unheard = 0,
    first_heard_at = COALESCE(watches.first_heard_at, $5),
    first_event_at = CASE WHEN watches.first_heard_at IS NULL THEN $6 ELSE watches.first_event_at END,
    covered_at = CASE WHEN watches.due_at IS NULL AND watches.tried_at >= $7 THEN $5
                      ELSE watches.covered_at END)",
            forge, folded_name(repository.full_name), repository.full_name, repository.locator,
            heard.received_at, heard.event_at, heard.node_started_at);
}

std::optional<Instant> load_other_pollers_lease(Transaction& tx, const ForgeName& forge) {
  return first_value<Instant>(tx, "SELECT lease_until FROM pollers WHERE forge = $1 AND node <> $2",
                              forge, tx.node);
}

void save_pollers_lease(Transaction& tx, const ForgeName& forge, Instant until) {
  tx.db.run(
      "INSERT INTO pollers VALUES ($1, $2, $3) ON CONFLICT (forge) DO UPDATE "
      "SET node = excluded.node, lease_until = excluded.lease_until",
      forge, tx.node, until);
}

}  // namespace troupe
