// An exec's receipt, from its request to its outcome.

#include <fmt/format.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

constexpr int prune_batch = 200;
constexpr std::size_t max_journalled_command = 500;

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
  // Without arguments it is never started.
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

Result<ExecTicket> ticket(Transaction& tx, const std::string& id, bool repeated) {
  return perform(tx, FindExec{id}).map([&](ExecReceipt receipt) {
    return ExecTicket{std::move(receipt), repeated};
  });
}

// What was done to an attempt is part of its run's timeline, for as long as that is kept.
void journal(Transaction& tx, EventKind kind, const ExecRequest& request, const std::string& what) {
  Event event{.kind = kind, .message = request.id + ' ' + what};
  if (const auto& attempt = request.attempt;
      attempt && any_row(tx, "SELECT 1 FROM runs WHERE id = $1", attempt->run)) {
    event.run = attempt->run;
    event.attempt = attempt->number;
  }
  tx.journal(std::move(event));
}

void finish(Transaction& tx, const ExecRequest& request, const ExecOutcome& outcome) {
  tx.db.run(
      "UPDATE execs SET state = $2, exit_code = $3, signal = $4, output_lost = $5, message = $6, "
      "ended_at = $7 WHERE id = $1",
      request.id, outcome.state, outcome.exit_code, outcome.signal, outcome.output_lost,
      outcome.message, tx.now);
  journal(tx, EventKind::exec_finished, request,
          fmt::format("{}: {}", name_of(outcome.state),
                      outcome.exit_code ? fmt::format("exit code {}", *outcome.exit_code)
                                        : outcome.message));
}

void decide(Transaction& tx, const ExecRequest& request, const ExecRuling& ruling,
            const std::string& boot_id) {
  tx.db.run("UPDATE execs SET decision = $2, decided_by = $3 WHERE id = $1", request.id,
            ruling.decision, ruling.by);
  journal(tx, EventKind::exec_decided, request,
          fmt::format("{} by {}", name_of(ruling.decision), ruling.by));
  if (ruling.decision == ExecDecision::deny) {
    finish(tx, request, {.state = ExecState::denied, .message = "denied by " + ruling.by});
  } else if (ruling.decision == ExecDecision::expired) {
    finish(tx, request,
           {.state = ExecState::denied,
            .message = "expired: nobody approved it within " + format_duration(approval_timeout)});
  } else {
    tx.db.run(
        "UPDATE execs SET state = 'running', deadline = $2, "
        "boot_id = COALESCE((SELECT boot_id FROM nodes WHERE name = node), $3) WHERE id = $1",
        request.id, tx.now + request.timeout, boot_id);
  }
}

void expire_overdue(Transaction& tx) {
  for (const auto& receipt :
       receipts(tx, "ended_at IS NULL AND state = 'waiting' AND deadline <= $1", tx.now)) {
    decide(tx, receipt.request, {ExecDecision::expired, "the node"}, "");
  }
}

bool is_repetition(const ExecRequest& again, const ExecRequest& stored) {
  const bool same_target = again.attempt && stored.attempt
                               ? again.attempt->number == stored.attempt->number &&
                                     stored.attempt->run.text.starts_with(again.attempt->run.text)
                               : again.attempt == stored.attempt;
  return same_target && again.node == stored.node && again.argv == stored.argv &&
         again.timeout == stored.timeout;
}

// The attempt, with its run's whole id, if it is the one that runs now.
Result<AttemptId> running_attempt(Transaction& tx, const AttemptId& wanted) {
  const auto run = find_run(tx, {wanted.run.text});
  if (!run) {
    return failure_of(run);
  }
  const auto latest = run->attempts.empty() ? 0 : run->attempts.back().number;
  const auto subject = fmt::format("attempt {} of run {}", wanted.number, run->id.text);
  if (wanted.number < latest) {
    return fail(Fault::stale_generation,
                fmt::format("{} is over, and the run is at attempt {}", subject, latest));
  }
  if (wanted.number > latest) {
    return fail(Fault::generation_conflict,
                fmt::format("{} has not begun; the run has had {}", subject, latest));
  }
  if (const auto state = run->attempts.back().state; state != RunState::running) {
    return fail(Fault::not_running, fmt::format("{} is {}", subject, name_of(state)));
  }
  if (!tx.node.empty() && run->attempts.back().node != tx.node) {
    return fail(Fault::not_running, fmt::format("{} is on another node", subject));
  }
  return AttemptId{run->id, latest};
}

std::optional<RunSpec> spec_for_start(Transaction& tx, const ExecReceipt& receipt) {
  const auto& attempt = receipt.request.attempt;
  if (!attempt || receipt.pids || !running_attempt(tx, *attempt)) {
    return std::nullopt;
  }
  auto spec = load_spec(tx, attempt->run);
  return spec ? std::optional(std::move(*spec)) : std::nullopt;
}

void insert(Transaction& tx, const ExecRequest& request, const std::string& asked_by) {
  const auto attempt = request.attempt.value_or(AttemptId{});
  const auto argv = encode(request.argv);
  tx.db.run(
      "INSERT INTO execs (folder, id, argv, timeout_ms, run_id, attempt, state, asked_by, "
      "created_at, deadline, node) VALUES ($1, $2, $3, $4, $5, $6, 'waiting', $7, $8, $9, $10)",
      RunId::generate(), request.id, argv, request.timeout.count(), attempt.run, attempt.number,
      asked_by, tx.now, tx.now + approval_timeout, tx.node);
  journal(tx, EventKind::exec_asked, request,
          fmt::format("by {}: {:.{}}{}", asked_by, argv, max_journalled_command,
                      argv.size() > max_journalled_command ? "..." : ""));
}

}  // namespace

Result<ExecTicket> perform(Transaction& tx, const SubmitExec& submit) {
  auto request = submit.request;
  request.node = tx.node;
  if (auto known = ticket(tx, request.id, true)) {
    if (is_repetition(request, known->receipt.request)) {
      return known;
    }
    return fail(Fault::request_conflict,
                fmt::format("the id {} belongs to an exec with other arguments, another timeout or "
                            "another target; repeat that request exactly, or choose a new id",
                            request.id));
  }
  if (request.attempt) {
    const auto attempt = running_attempt(tx, *request.attempt);
    if (!attempt) {
      return failure_of(attempt);
    }
    request.attempt = *attempt;
  }
  if (sole_value<int>(tx, "SELECT COUNT(*) FROM execs WHERE node = $1 AND ended_at IS NULL",
                      tx.node) >= max_open_execs) {
    return fail(Fault::conflict, fmt::format("{} execs are open already; `troupe execs` lists them",
                                             max_open_execs));
  }
  insert(tx, request, submit.asked_by);
  if (submit.ruling) {
    decide(tx, request, *submit.ruling, submit.boot_id);
  }
  return ticket(tx, request.id, false);
}

Result<ExecTicket> perform(Transaction& tx, const ResolveExec& resolve) {
  if (auto known = perform(tx, FindExec{resolve.id}); !known) {
    return failure_of(known);
  }
  expire_overdue(tx);
  const auto waiting = receipts(tx, "id = $1 AND state = 'waiting'", resolve.id);
  for (const auto& receipt : waiting) {
    decide(tx, receipt.request, resolve.ruling, resolve.boot_id);
  }
  return ticket(tx, resolve.id, waiting.empty());
}

Result<ExecTicket> perform(Transaction& tx, const CancelExec& cancel) {
  const auto open =
      receipts(tx, "id = $1 AND ended_at IS NULL AND cancelled_by IS NULL", cancel.id);
  for (const auto& receipt : open) {
    tx.db.run("UPDATE execs SET cancelled_by = $2 WHERE id = $1", cancel.id, cancel.by);
    journal(tx, EventKind::exec_cancelling, receipt.request, "by " + cancel.by);
    if (receipt.outcome.state == ExecState::waiting) {
      finish(tx, receipt.request,
             {.state = ExecState::cancelled, .message = "cancelled by " + cancel.by});
    }
  }
  return ticket(tx, cancel.id, open.empty());
}

Result<ExecReceipt> perform(Transaction& tx, const FindExec& find) {
  auto found = receipts(tx, "id = $1", find.id);
  if (found.empty()) {
    return fail(Fault::not_found,
                fmt::format("no exec has the id \"{}\"; `troupe execs` lists them", find.id));
  }
  return std::move(found.front());
}

Result<std::vector<ExecReceipt>> perform(Transaction& tx, const ListExecs& list) {
  return receipts(tx, "state = COALESCE($1, state) ORDER BY seq DESC LIMIT $2", list.state,
                  list.limit);
}

Result<ExecWork> perform(Transaction& tx, const SweepExecs& sweep) {
  expire_overdue(tx);
  for (const auto& key : sweep.removed) {
    tx.db.run("DELETE FROM execs WHERE folder = $1 AND id IS NULL", key.text);
  }
  for (const auto& old : receipts(tx, "ended_at < $1 AND node = $2 LIMIT $3", sweep.ended_before,
                                  tx.node, prune_batch)) {
    tx.db.run("UPDATE execs SET id = NULL WHERE folder = $1", old.key.text);
  }
  ExecWork work;
  for (const auto& row :
       tx.db.run("SELECT folder FROM execs WHERE id IS NULL AND node = $1", tx.node)) {
    work.stale.push_back({row.first<std::string>()});
  }
  for (auto& receipt : receipts(tx, "node = $1 AND ended_at IS NULL", tx.node)) {
    auto spec = spec_for_start(tx, receipt);
    work.open.push_back({std::move(receipt), std::move(spec)});
  }
  return work;
}

Result<Done> perform(Transaction& tx, const NoteExecStarted& note) {
  tx.db.run("UPDATE execs SET pid = $2, keeper_pid = $3 WHERE folder = $1 AND keeper_pid = 0",
            note.key.text, note.pids.worker, note.pids.keeper);
  return Done{};
}

Result<Done> perform(Transaction& tx, const FinishExec& request) {
  for (const auto& receipt : receipts(tx, "folder = $1 AND ended_at IS NULL", request.key.text)) {
    finish(tx, receipt.request, request.outcome);
  }
  return Done{};
}

void lose_execs(Transaction& tx, const std::string& node) {
  for (const auto& receipt : receipts(tx, "node = $1 AND ended_at IS NULL", node)) {
    const bool began = receipt.outcome.state == ExecState::running;
    finish(tx, receipt.request,
           {.state = began ? ExecState::unknown_exit : ExecState::denied,
            .output_lost = began,
            .message = "the node " + node + " was lost"});
  }
}

}  // namespace troupe
