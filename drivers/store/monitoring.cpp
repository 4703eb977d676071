#include "drivers/store/monitoring.hpp"

#include <algorithm>

#include "drivers/store/conditions.hpp"
#include "drivers/store/counters.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/reads.hpp"

namespace troupe {
namespace {

constexpr int max_label_values = 100;
constexpr std::size_t max_label_bytes = 200;

bool has_room_for(Transaction& tx, const Counter& counter, std::string_view label) {
  return label.size() <= max_label_bytes &&
         sole_value<int>(
             tx,
             "SELECT COUNT(DISTINCT label) FROM totals WHERE counter = $1 AND label <> $2 "
             "AND label <> 'other'",
             counter.name, label) < max_label_values;
}

}  // namespace

void tally(Transaction& tx, const Counter& counter, std::string_view label,
           std::string_view second_label, double amount) {
  if (!any_row(tx,
               "UPDATE totals SET value = value + $4 "
               "WHERE counter = $1 AND label = $2 AND second_label = $3 RETURNING 1",
               counter.name, label, second_label, amount)) {
    tx.db.run(
        "INSERT INTO totals VALUES ($1, $2, $3, $4) ON CONFLICT (counter, label, second_label) "
        "DO UPDATE SET value = totals.value + excluded.value",
        counter.name, has_room_for(tx, counter, label) ? label : "other", second_label, amount);
  }
}

void tally_queue_wait(Transaction& tx, Duration wait) {
  wait = std::max(wait, Duration(0));  // The clock may have been set back.
  const auto* bound = std::ranges::lower_bound(queue_wait_bounds_ms, wait.count());
  tally(tx, queue_waits, bound == queue_wait_bounds_ms.end() ? "" : std::to_string(*bound));
  tally(tx, queue_wait_seconds, "", "", std::chrono::duration<double>(wait).count());
}

void save_last_success(Transaction& tx, const RunId& root) {
  tx.db.run(
      "INSERT INTO last_successes SELECT trigger_id, $2 FROM runs "
      "WHERE id = $1 AND trigger_id IS NOT NULL "
      "ON CONFLICT (trigger_id) DO UPDATE SET at = excluded.at",
      root, tx.now);
}

Instant load_checked_at(Transaction& tx) {
  return sole_value<Instant>(tx, "SELECT checked_at FROM node_state");
}

void save_checked_at(Transaction& tx) {
  tx.db.run("UPDATE node_state SET checked_at = $1", tx.now);
}

Result<FindLastRuns::Reply> perform(Transaction& tx, const FindLastRuns& request) {
  FindLastRuns::Reply found;
  for (const auto& trigger : request.triggers) {
    const auto where =
        Conditions().add("trigger_id = {} AND parent_id IS NULL", trigger).within(request.scope);
    for (const auto& row : where.run(tx, "SELECT id, state, reason, created_at FROM runs",
                                     "ORDER BY seq DESC LIMIT 1")) {
      auto& [id, state, reason, created_at] = found[trigger];
      row.read(id, state, reason, created_at);
    }
  }
  return found;
}

Result<Measurements> perform(Transaction& tx, const ReadMeasurements& request) {
  return perform(tx, CountRuns{request.day_start}).map([&](const RunCounts& census) {
    Measurements all{census};
    for (const auto& row : tx.db.run("SELECT counter, label, second_label, value FROM totals "
                                     "ORDER BY counter, label, second_label")) {
      auto& [counter, label, second_label, value] = all.totals.emplace_back();
      row.read(counter, label, second_label, value);
    }
    for (const auto& row : tx.db.run("SELECT trigger_id, at FROM last_successes")) {
      std::string trigger;
      Instant at;
      row.read(trigger, at);
      all.last_successes[trigger] = at;
    }
    return all;
  });
}

}  // namespace troupe
