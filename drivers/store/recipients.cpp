#include "drivers/store/recipients.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "drivers/store/queries.hpp"

namespace troupe {
namespace {

// These events are rare, so every node hears of them.
constexpr auto told_to_all = [] {
  using enum EventKind;
  return std::array{resumed,          exec_decided, exec_cancelling, exec_finished,
                    cancel_requested, node_lost,    node_draining,   message};
}();

// After one of these, a run that waits may be able to start on another node.
constexpr auto moves_the_queue = [] {
  using enum EventKind;
  return std::array{submitted, requeued,        held,       claimed,
                    ended,     retry_scheduled, loop_ended, changes_settled};
}();

// The second node is in case the first has just died. Each that claims a run wakes further nodes.
constexpr int woken_for_each_placement = 2;

// This lists the other nodes that have a free slot, with each placement of theirs for which a run
// waits. The last column says whether such a run needs a folder or room that only some may have.
// The conditions repeat those of the index `waiting_in_cluster`.
constexpr std::string_view nodes_with_work_waiting = R"(
WITH free AS (
  SELECT name, slots - COALESCE(used, 0) AS room FROM nodes LEFT JOIN (
    SELECT home_node, COUNT(*) AS used FROM runs
    WHERE state = 'running' AND worker_kind <> 'manual' GROUP BY home_node) AS busy
  ON home_node = name WHERE name <> $1 AND draining = 0 AND lease_until > now_ms())
SELECT name, wanted, is_choosy FROM (
  SELECT name, room, placements.placement AS wanted, (
    SELECT (workspace LIKE '/%' OR COALESCE(reason, '') LIKE 'low-%') FROM runs
    WHERE state IN ('queued', 'held') AND parent_id IS NULL AND home_node <> ''
    AND runs.placement = placements.placement ORDER BY 1 DESC LIMIT 1) AS is_choosy
  FROM free JOIN placements ON node = name WHERE room > 0) AS offers
WHERE is_choosy IS NOT NULL ORDER BY room DESC, random())";

bool is_any_run_waiting(Transaction& tx) {
  return any_row(tx,
                 "SELECT 1 FROM run_counts, node_state "
                 "WHERE state IN ('queued', 'held') AND total > 0 AND paused = 0");
}

void add_free_nodes(Transaction& tx, Recipients& recipients) {
  std::map<std::string, int> woken;
  for (const auto& row : tx.db.run(nodes_with_work_waiting, tx.node)) {
    std::string node;
    std::string placement;
    bool is_choosy = false;
    row.read(node, placement, is_choosy);
    if (is_choosy || woken[placement]++ < woken_for_each_placement) {
      recipients.emplace(node, EventKind::submitted);
    }
  }
}

// A run that ends without an attempt may be one that another node's family was waiting behind.
std::optional<std::string> node_responsible_for(Transaction& tx, const Event& event) {
  using enum EventKind;
  if (event.kind == publication_due) {
    return first_value<std::string>(
        tx, "SELECT publishing_node FROM publications WHERE root_id = $1", event.run);
  }
  if (event.kind == changes_pending || event.kind == follow_up_due ||
      (event.kind == ended && event.state == RunState::cancelled)) {
    return first_value<std::string>(tx, "SELECT home_node FROM runs WHERE id = $1", event.run);
  }
  return std::nullopt;
}

}  // namespace

Recipients find_recipients(Transaction& tx) {
  Recipients recipients;
  bool has_queue_moved = false;
  for (const auto& event : tx.events) {
    has_queue_moved = has_queue_moved || std::ranges::count(moves_the_queue, event.kind) > 0;
    if (std::ranges::count(told_to_all, event.kind) > 0) {
      recipients.emplace(every_node, event.kind);
    } else if (const auto node = node_responsible_for(tx, event); node && node != tx.node) {
      recipients.emplace(*node, event.kind);
    }
  }
  if (has_queue_moved && is_any_run_waiting(tx)) {
    add_free_nodes(tx, recipients);
  }
  return recipients;
}

}  // namespace troupe
