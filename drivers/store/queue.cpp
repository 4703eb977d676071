#include "drivers/store/queue.hpp"

#include <utility>

#include <fmt/core.h>

#include "drivers/store/queries.hpp"
#include "messages/stored_family.hpp"

namespace troupe {
namespace {

constexpr int held_batch = 200;

// Only a hosted root makes a checkout, and the rest of its family works on that.
const std::string repository_column =
    fmt::format("CASE WHEN {} THEN forge || ':' || repository ELSE '' END", hosted_root);

// Fills in the names in braces. `queued_runs` reads the columns in this order.
std::string queue_statement(std::string_view statement) {
  const auto columns = fmt::format(
      "id, seq, workspace, placement, {}, worker_kind, counts_as_start, cost_cap, state, reason, "
      "COALESCE(message, ''), retrying, CASE WHEN retrying = 1 THEN (SELECT last.reason FROM "
      "attempts AS last WHERE run_id = id AND number = runs.attempts) END, ready_at, created_at",
      repository_column);
  return fmt::format(
      fmt::runtime(statement), fmt::arg("columns", columns),
      fmt::arg("repository", repository_column), fmt::arg("hosted_root", hosted_root),
      fmt::arg("queued", literal(RunState::queued)), fmt::arg("held", literal(RunState::held)),
      fmt::arg(
          "placed",
          "(placement = '' OR placement IN (SELECT placement FROM placements WHERE node = $2))"),
      fmt::arg("running", literal(RunState::running)),
      fmt::arg("superseded", literal(LossState::superseded)),
      fmt::arg("manual", literal(WorkerKind::manual)));
}

// A hop through the index finds each line, so a long one costs no more. There is no join, since
// PostgreSQL may read all runs for one while its statistics are stale. In this statement and the
// next four, $1 is whether the node is on demand, and $2 is its name.
const std::string first_of_each_line = queue_statement(R"(
WITH RECURSIVE lines (name) AS (
  SELECT MIN(line) FROM queue_heads
  UNION ALL
  SELECT (SELECT MIN(line) FROM queue_heads WHERE line > name) FROM lines WHERE name IS NOT NULL)
SELECT name, (SELECT {repository} FROM runs WHERE seq = head),
  (SELECT worker_kind <> {manual} FROM runs WHERE seq = head)
FROM (SELECT name, (SELECT seq FROM queue_heads WHERE line = name ORDER BY ready_at, seq LIMIT 1)
      AS head FROM lines WHERE name IS NOT NULL) AS heads
WHERE (SELECT on_demand >= $1 AND {placed} FROM runs WHERE seq = head)
ORDER BY (SELECT ready_at FROM runs WHERE seq = head), head)");

// The order makes both engines read the short index of retries.
const std::string retries_with_folder = queue_statement(R"(
SELECT {columns} FROM runs WHERE retrying = 1 AND workspace <> '' AND on_demand >= $1
AND {placed} ORDER BY source)");

// Here $2 is one of the node's placements instead.
const std::string first_without_folder = queue_statement(R"(
SELECT {columns} FROM runs WHERE state = {queued} AND workspace = '' AND parent_id IS NULL
AND on_demand >= $1 AND placement = $2 AND worker_kind = $3 ORDER BY ready_at, seq LIMIT $4)");

// A family's runs go one at a time, so only the oldest that has not ended can be next.
const std::string next_of_each_family = queue_statement(R"(
SELECT {columns} FROM families CROSS JOIN runs WHERE is_open = 1 AND state = {queued}
AND on_demand >= $1 AND home_node = $2 AND seq = (
  SELECT MIN(seq) FROM runs AS member WHERE member.root_id = families.root_id
  AND member.parent_id IS NOT NULL AND member.ended_at IS NULL))");

const std::string first_held = queue_statement(R"(
SELECT {columns} FROM runs WHERE state = {held} AND on_demand >= $1
AND {placed} ORDER BY ready_at, seq LIMIT $3)");

const std::string heads_of_line = queue_statement(R"(
SELECT {columns} FROM (
  SELECT seq AS head FROM queue_heads WHERE line = $1 ORDER BY ready_at, seq LIMIT $2) AS heads
CROSS JOIN runs WHERE seq = head ORDER BY ready_at, seq)");

// A lost node takes no workspace. An issue stays taken between two attempts that only other nodes
// can make, and a folder stays taken until a superseded worker has left it.
const std::string taken_workspaces = queue_statement(R"(
SELECT workspace FROM (
  SELECT workspace, home_node FROM runs WHERE change_intent IS NOT NULL UNION ALL
  SELECT workspace, home_node FROM families CROSS JOIN runs WHERE is_open = 1 AND id = families.root_id
) AS holders WHERE home_node NOT IN (SELECT name FROM nodes WHERE lost = 1)
UNION ALL SELECT workspace FROM runs WHERE retrying = 1 AND forge IS NOT NULL AND placement <> ''
AND placement NOT IN (SELECT placement FROM placements WHERE node = $1)
UNION ALL SELECT workspace FROM attempts JOIN runs ON id = run_id
WHERE loss_state = {superseded} AND node = $1)");

// The last column is the repository of a run that has yet to start its set-up or its worker.
const std::string running_runs = queue_statement(R"(
SELECT workspace, home_node = $1, CASE WHEN {hosted_root} AND setup IS NULL AND EXISTS (
  SELECT 1 FROM attempts WHERE run_id = id AND number = runs.attempts AND pid IS NULL)
  THEN {repository} END
FROM runs WHERE state = {running} AND worker_kind <> {manual}
AND (home_node = $1 OR workspace <> ''))");

std::vector<QueuedRun> queued_runs(const sql::Rows& rows) {
  std::vector<QueuedRun> queued;
  for (const auto& row : rows) {
    auto& run = queued.emplace_back();
    row.read(run.id, run.seq, run.workspace, run.placement, run.repository, run.kind,
             run.charge.starts, run.charge.usd, run.state, run.reason, run.message, run.retrying,
             run.last_attempt_reason, run.ready_at, run.created_at);
  }
  return queued;
}

}  // namespace

QueueView load_occupancy(Transaction& tx) {
  // A node that was given up counts as paused until it has learnt what became of its work.
  QueueView view{.paused = any_row(tx,
                                   "SELECT 1 FROM node_state WHERE paused = 1 UNION ALL "
                                   "SELECT 1 FROM nodes WHERE name = $1 AND lost = 1",
                                   tx.node)};
  for (const auto& row : tx.db.run(running_runs, tx.node)) {
    bool is_own = false;
    std::optional<std::string> checking_out;
    row.read(view.busy.emplace_back(), is_own, checking_out);
    view.running += is_own ? 1 : 0;
    if (is_own && checking_out) {
      view.checking_out.insert(std::move(*checking_out));
    }
  }
  for (const auto& row : tx.db.run(taken_workspaces, tx.node)) {
    view.busy.push_back(row.first<std::filesystem::path>());
  }
  return view;
}

std::vector<std::string> load_open_placements(Transaction& tx) {
  if (tx.node.empty()) {
    return {""};
  }
  return all_values<std::string>(tx,
                                 "SELECT placement FROM placements JOIN nodes ON name = node "
                                 "WHERE name = $1 AND draining = 0 AND lease_until > now_ms()",
                                 tx.node);
}

std::vector<QueuedRun> load_next_members(Transaction& tx, bool on_demand_only) {
  return queued_runs(tx.db.run(next_of_each_family, on_demand_only, tx.node));
}

std::vector<QueuedRun> load_held_roots(Transaction& tx, bool on_demand_only) {
  return queued_runs(tx.db.run(first_held, on_demand_only, tx.node, held_batch));
}

std::vector<QueuedRun> load_retries_with_folder(Transaction& tx, bool on_demand_only) {
  return queued_runs(tx.db.run(retries_with_folder, on_demand_only, tx.node));
}

std::vector<QueuedRun> load_roots_without_folder(Transaction& tx, bool on_demand_only,
                                                 const std::string& placement, WorkerKind kind,
                                                 int limit) {
  return queued_runs(tx.db.run(first_without_folder, on_demand_only, placement, kind, limit));
}

std::vector<QueueLine> load_lines(Transaction& tx, bool on_demand_only) {
  std::vector<QueueLine> lines;
  for (const auto& row : tx.db.run(first_of_each_line, on_demand_only, tx.node)) {
    auto& [name, repository, needs_slot] = lines.emplace_back();
    row.read(name, repository, needs_slot);
  }
  return lines;
}

std::vector<QueuedRun> load_heads(Transaction& tx, const QueueLine& line, int limit) {
  return queued_runs(tx.db.run(heads_of_line, line.name, limit));
}

bool save_paused(Transaction& tx, bool paused) {
  return any_row(tx, "UPDATE node_state SET paused = $1 WHERE paused <> $1 RETURNING 1", paused);
}

}  // namespace troupe
