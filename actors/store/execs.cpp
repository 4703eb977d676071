// An exec's receipt, from its request to its outcome.

#include "actors/runs/execs.hpp"

#include <utility>

#include "actors/store/transactions.hpp"
#include "drivers/store/codecs.hpp"
#include "drivers/store/execs.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/nodes.hpp"
#include "drivers/store/runs.hpp"

namespace troupe {
namespace {

// Every rule that changes an exec writes to the journal, so one that wrote nothing was a
// repetition.
ExecTicket save_exec_update(Transaction& tx, runs::ExecUpdate update) {
  const bool repeated = update.journal.empty();
  if (!repeated) {
    save_exec(tx, update.receipt);
  }
  for (auto& event : update.journal) {
    if (event.run && !is_run_stored(tx, *event.run)) {  // The run has been pruned.
      event.run.reset();
      event.attempt.reset();
    }
    tx.journal(std::move(event));
  }
  return {std::move(update.receipt), repeated};
}

ExecTicket update_exec(Transaction& tx, ExecReceipt receipt,
                       const std::function<void(runs::ExecUpdate&)>& rule) {
  runs::ExecUpdate update{std::move(receipt), tx.now};
  rule(update);
  return save_exec_update(tx, std::move(update));
}

void expire_overdue_execs(Transaction& tx) {
  for (auto& receipt : load_overdue_execs(tx)) {
    update_exec(tx, std::move(receipt), runs::expire_exec);
  }
}

// In a cluster, any node may store the decision on an exec that starts on another node.
std::string boot_id_for(Transaction& tx, const ExecRequest& exec, const std::string& own_boot_id) {
  return load_boot_id(tx, exec.node).value_or(own_boot_id);
}

Result<AttemptId> find_running_attempt(Transaction& tx, const AttemptId& wanted) {
  return find_run(tx, {wanted.run.text}).and_then([&](const RunRecord& run) {
    return runs::running_attempt(run, wanted.number, tx.node);
  });
}

std::optional<RunSpec> spec_for_start(Transaction& tx, const ExecReceipt& receipt) {
  const auto& attempt = receipt.request.attempt;
  if (!attempt || receipt.pids || !find_running_attempt(tx, *attempt)) {
    return std::nullopt;
  }
  auto spec = load_spec(tx, attempt->run);
  return spec ? std::optional(std::move(*spec)) : std::nullopt;
}

}  // namespace

Result<ExecTicket> perform(Transaction& tx, const SubmitExec& request) {
  auto exec = request.request;
  exec.node = tx.node;
  if (const auto known = perform(tx, FindExec{exec.id})) {
    return runs::check_repetition(exec, known->request).map([&](Done) {
      return ExecTicket{*known, true};
    });
  }
  if (exec.attempt) {
    const auto attempt = find_running_attempt(tx, *exec.attempt);
    if (!attempt) {
      return failure_of(attempt);
    }
    exec.attempt = *attempt;
  }
  return runs::check_room_for_exec(count_open_execs(tx)).map([&](Done) {
    auto update =
        runs::ask_exec({RunId::generate().text}, exec, request.asked_by, encode(exec.argv), tx.now);
    if (request.ruling) {
      runs::decide_exec(update, *request.ruling, boot_id_for(tx, exec, request.boot_id));
    }
    return save_exec_update(tx, std::move(update));
  });
}

Result<ExecTicket> perform(Transaction& tx, const ResolveExec& request) {
  return perform(tx, FindExec{request.id}).map([&](const ExecReceipt& known) {
    expire_overdue_execs(tx);
    const auto boot_id = boot_id_for(tx, known.request, request.boot_id);
    return update_exec(tx, load_exec(tx, known.key).value(),
                       [&](auto& update) { runs::decide_exec(update, request.ruling, boot_id); });
  });
}

Result<ExecTicket> perform(Transaction& tx, const CancelExec& request) {
  return perform(tx, FindExec{request.id}).map([&](const ExecReceipt& known) {
    return update_exec(tx, known, [&](auto& update) { runs::cancel_exec(update, request.by); });
  });
}

Result<ExecWork> perform(Transaction& tx, const SweepExecs& request) {
  expire_overdue_execs(tx);
  for (const auto& key : request.removed) {
    delete_retired_exec(tx, key);
  }
  retire_execs(tx, request.ended_before);
  ExecWork work{.stale = load_retired_execs(tx)};
  for (auto& receipt : load_open_execs(tx, tx.node)) {
    auto spec = spec_for_start(tx, receipt);
    work.open.push_back({std::move(receipt), std::move(spec)});
  }
  return work;
}

Result<Done> perform(Transaction& tx, const NoteExecStarted& request) {
  if (auto receipt = load_exec(tx, request.key); receipt && !receipt->pids) {
    receipt->pids = request.pids;
    save_exec(tx, *receipt);
  }
  return Done{};
}

Result<Done> perform(Transaction& tx, const FinishExec& request) {
  if (auto receipt = load_exec(tx, request.key)) {
    update_exec(tx, std::move(*receipt),
                [&](auto& update) { runs::finish_exec(update, request.outcome); });
  }
  return Done{};
}

void lose_execs(Transaction& tx, const std::string& node) {
  for (auto& receipt : load_open_execs(tx, node)) {
    update_exec(tx, std::move(receipt), runs::lose_exec);
  }
}

}  // namespace troupe
