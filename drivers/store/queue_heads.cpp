#include "drivers/store/queue_heads.hpp"

#include <fmt/core.h>

namespace troupe {
namespace {

std::string head_statement(std::string_view statement) {
  return fmt::format(
      fmt::runtime(statement),
      fmt::arg("line",
               "placement || ' ' || CAST(on_demand AS TEXT) || ' ' || CASE WHEN worker_kind = "
               "'manual' THEN worker_kind ELSE COALESCE(forge || ':' || repository, '') END"),
      fmt::arg("waits", "state = 'queued' AND workspace <> '' AND retrying = 0"));
}

const std::string offer_head = head_statement(R"(
INSERT INTO queue_heads SELECT seq, workspace, {line}, ready_at FROM runs WHERE id = $1
ON CONFLICT (workspace, line) DO UPDATE SET seq = excluded.seq, ready_at = excluded.ready_at
WHERE (excluded.ready_at, excluded.seq) < (queue_heads.ready_at, queue_heads.seq))");

const std::string add_next_head = head_statement(R"(
INSERT INTO queue_heads SELECT seq, workspace, {line}, ready_at FROM runs
WHERE {waits} AND workspace = $1 AND {line} = $2 ORDER BY ready_at, seq LIMIT 1)");

const std::string add_all_heads = head_statement(R"(
INSERT INTO queue_heads SELECT seq, workspace, line, ready_at FROM (
  SELECT seq, workspace, {line} AS line, ready_at,
    ROW_NUMBER() OVER (PARTITION BY workspace, {line} ORDER BY ready_at, seq) AS place
  FROM runs WHERE {waits}) AS ranked WHERE place = 1)");

}  // namespace

void enter_queue(Transaction& tx, const RunId& run) { tx.db.run(offer_head, run); }

void leave_queue(Transaction& tx, const RunId& run) {
  for (const auto& head : tx.db.run("DELETE FROM queue_heads WHERE seq = (SELECT seq FROM runs "
                                    "WHERE id = $1) RETURNING workspace, line",
                                    run)) {
    tx.db.execute(add_next_head, head.values);
  }
}

void rebuild_queue_heads(sql::Database& db) {
  db.run("DELETE FROM queue_heads");
  db.run(add_all_heads);
}

}  // namespace troupe
