#include "drivers/store/execs.hpp"

#include <fmt/core.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/reads.hpp"

namespace troupe {
namespace {

constexpr int prune_batch = 200;

ExecReceipt receipt_in(const sql::Row& row) {
  ExecReceipt receipt;
  auto& request = receipt.request;
  auto& outcome = receipt.outcome;
  std::string argv;
  std::int64_t timeout = 0;
  AttemptId attempt;
  std::optional<ExecDecision> decision;
  std::string decided_by;
  Pids pids;
  row.read(receipt.key.text, request.id, argv, timeout, attempt.run, attempt.number, outcome.state,
           outcome.exit_code, outcome.signal, outcome.output_lost, outcome.message,
           receipt.asked_by, decision, decided_by, receipt.boot_id, pids.worker, pids.keeper,
           receipt.cancelled_by, receipt.created_at, receipt.deadline, receipt.ended_at,
           request.node);
  // Arguments that cannot be read become none, and an exec without any is never started.
  request.argv = decode<std::vector<std::string>>(argv).value_or(std::vector<std::string>());
  request.timeout = Duration(timeout);
  request.attempt = attempt.number != 0 ? std::optional(attempt) : std::nullopt;
  receipt.ruling = decision ? std::optional(ExecRuling{*decision, decided_by}) : std::nullopt;
  receipt.pids = pids.keeper != 0 ? std::optional(pids) : std::nullopt;
  return receipt;
}

template <class... Args>
std::vector<ExecReceipt> receipts(Transaction& tx, const char* condition, const Args&... args) {
  const std::string select =
      "SELECT folder, id, argv, timeout_ms, run_id, attempt, state, exit_code, signal, "
      "output_lost, message, asked_by, decision, decided_by, boot_id, pid, keeper_pid, "
      "cancelled_by, created_at, deadline, ended_at, node FROM execs WHERE id IS NOT NULL AND ";
  std::vector<ExecReceipt> found;
  for (const auto& row : tx.db.run(select + condition, args...)) {
    found.push_back(receipt_in(row));
  }
  return found;
}

}  // namespace

Result<ExecReceipt> perform(Transaction& tx, const FindExec& request) {
  auto found = receipts(tx, "id = $1", request.id);
  if (found.empty()) {
    return fail(Fault::not_found,
                fmt::format("no exec has the id \"{}\"; `troupe execs` lists them", request.id));
  }
  return std::move(found.front());
}

Result<std::vector<ExecReceipt>> perform(Transaction& tx, const ListExecs& request) {
  return receipts(tx, "state = COALESCE($1, state) ORDER BY seq DESC LIMIT $2", request.state,
                  request.limit);
}

std::optional<ExecReceipt> load_exec(Transaction& tx, const ExecKey& key) {
  auto found = receipts(tx, "folder = $1", key.text);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<ExecReceipt> load_open_execs(Transaction& tx, const std::string& node) {
  return receipts(tx, "node = $1 AND ended_at IS NULL", node);
}

std::vector<ExecReceipt> load_overdue_execs(Transaction& tx) {
  return receipts(tx, "ended_at IS NULL AND state = $1 AND deadline <= $2", ExecState::waiting,
                  tx.now);
}

int count_open_execs(Transaction& tx) {
  return sole_value<int>(tx, "SELECT COUNT(*) FROM execs WHERE node = $1 AND ended_at IS NULL",
                         tx.node);
}

void save_exec(Transaction& tx, const ExecReceipt& receipt) {
  const auto& request = receipt.request;
  const auto& outcome = receipt.outcome;
  const auto& ruling = receipt.ruling;
  const auto attempt = request.attempt.value_or(AttemptId{});
  const auto pids = receipt.pids.value_or(Pids{});
  tx.db.run(R"(
INSERT INTO execs (folder, id, node, argv, timeout_ms, run_id, attempt, asked_by, created_at, state,
  exit_code, signal, output_lost, message, decision, decided_by, cancelled_by, boot_id, pid,
  keeper_pid, deadline, ended_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20,
  $21, $22)
ON CONFLICT (folder) DO UPDATE SET state = $10, exit_code = $11, signal = $12, output_lost = $13,
  message = $14, decision = $15, decided_by = $16, cancelled_by = $17, boot_id = $18, pid = $19,
  keeper_pid = $20, deadline = $21, ended_at = $22)",
            receipt.key.text, request.id, request.node, encode(request.argv),
            request.timeout.count(), attempt.run, attempt.number, receipt.asked_by,
            receipt.created_at, outcome.state, outcome.exit_code, outcome.signal,
            outcome.output_lost, outcome.message,
            ruling ? std::optional(ruling->decision) : std::nullopt, ruling ? ruling->by : "",
            receipt.cancelled_by, receipt.boot_id, pids.worker, pids.keeper, receipt.deadline,
            receipt.ended_at);
}

// This reads first, so that a sweep with nothing to do writes nothing.
void retire_execs(Transaction& tx, Instant ended_before) {
  for (const auto& old :
       receipts(tx, "ended_at < $1 AND node = $2 LIMIT $3", ended_before, tx.node, prune_batch)) {
    tx.db.run("UPDATE execs SET id = NULL WHERE folder = $1", old.key.text);
  }
}

std::vector<ExecKey> load_retired_execs(Transaction& tx) {
  return all_values<ExecKey>(tx, "SELECT folder FROM execs WHERE id IS NULL AND node = $1",
                             tx.node);
}

void delete_retired_exec(Transaction& tx, const ExecKey& key) {
  tx.db.run("DELETE FROM execs WHERE folder = $1 AND id IS NULL", key.text);
}

}  // namespace troupe
