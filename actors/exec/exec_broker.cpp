#include "actors/exec/exec_broker.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "actors/exec/exec_rules.hpp"

namespace troupe {

using namespace std::chrono_literals;

ExecBrokerActor::behavior_type ExecBroker::make_behavior() {
  register_self();
  subscribe_to({EventKind::exec_asked, EventKind::exec_decided, EventKind::exec_cancelling,
                EventKind::exec_finished});
  subscribe_to_reloads();
  sweep();
  return {
      [this](const AwaitExec& request) { return add_waiter(request); },
      [this](WaitTimedOut over) { answer(over.waiter, std::nullopt); },
      [this](const Committed&) { sweep(); },
      [this](const ExecStatusObserved& message) { on_observed(message.key, message.observed); },
      [this](const ExecKeeperDone& gone) { start_or_adopt(gone.key); },
      [this](ExecFoldersRemoved& removed) { on_removed(std::move(removed.keys)); },
      [this](Reconfigured) { sweep(); },
      [this](Wake wake) { is_due(wake) ? sweep() : void(); },
      [this](GetStatus) { return status(fmt::format("open execs: {}", open_.size())); },
  };
}

void ExecBroker::on_exit() {
  while (!waiters_.empty()) {
    answer(waiters_.begin()->first, std::nullopt);
  }
}

void ExecBroker::sweep() {
  sweep_again_ = std::exchange(sweeping_, true);
  if (sweep_again_) {
    return;
  }
  const auto& node = node_context();
  ask_store(SweepExecs{node.runtime->trusted_time() - node.config.get()->retention,
                       std::exchange(removed_, {})},
            [this](Result<ExecWork> work) {
              sweeping_ = false;
              work ? take_on(std::move(*work)) : wake_after(delay_after(work.error()));
              if (sweep_again_) {
                sweep();
              }
            });
}

void ExecBroker::take_on(ExecWork work) {
  const auto before = std::exchange(open_, {});
  std::set<std::string> ids;
  for (auto& exec : work.open) {
    auto& receipt = exec.receipt;
    if (const auto known = before.find(receipt.key); known != before.end() && !receipt.pids) {
      receipt.pids = known->second.receipt.pids;  // The pids are not stored yet.
    }
    ids.insert(receipt.request.id);
    open_[receipt.key] = exec;
    if (receipt.cancelled_by) {
      node_context().runtime->stop_exec(receipt.key);
    }
    if (receipt.outcome.state == ExecState::running && in_progress_.insert(receipt.key).second) {
      start_or_adopt(receipt.key);
    }
  }
  for (const auto& [number, waiter] : waiters_) {
    if (!ids.contains(waiter.id)) {
      look_up_for(number, waiter.id);
    }
  }
  remove_folders(std::move(work.stale));
  wake_after(time_to_next_sweep());
}

void ExecBroker::remove_folders(std::vector<ExecKey> stale) {
  if (!stale.empty() && !std::exchange(removing_, true)) {
    node_context().runtime->remove_exec_folders(
        std::move(stale), [self = ExecBrokerActor(this)](std::vector<ExecKey> gone) {
          caf::anon_send(self, ExecFoldersRemoved{std::move(gone)});
        });
  }
}

// Folders that cannot be removed are tried again in a later sweep.
void ExecBroker::on_removed(std::vector<ExecKey> removed) {
  removing_ = false;
  removed_ = std::move(removed);
  if (!removed_.empty()) {
    sweep();
  }
}

Duration ExecBroker::time_to_next_sweep() const {
  auto delay = std::clamp<Duration>(node_context().config.get()->retention / 10, 1s, 1h);
  for (const auto& [key, exec] : open_) {
    if (exec.receipt.outcome.state == ExecState::waiting) {
      delay = std::clamp<Duration>(exec.receipt.deadline - node_context().now(), 1ms, delay);
    }
  }
  return delay;
}

void ExecBroker::start_or_adopt(const ExecKey& key) {
  const auto exec = open_.find(key);
  if (exec == open_.end()) {
    in_progress_.erase(key);
    return;
  }
  auto& node = node_context();
  node.runtime->start_or_adopt_exec(
      exec->second, node.config.get(),
      [self = ExecBrokerActor(this), key](Result<AttemptStatus> observed) {
        caf::anon_send(self, ExecStatusObserved{key, std::move(observed)});
      });
}

void ExecBroker::on_observed(const ExecKey& key, const Result<AttemptStatus>& observed) {
  const auto exec = open_.find(key);
  if (exec == open_.end()) {
    in_progress_.erase(key);  // The broker before this one saw the exec end.
  } else if (!observed) {
    start_over(key, observed.error());
  } else if (const auto* work = std::get_if<Running>(&*observed)) {
    watch(exec->second, work->pids);
  } else if (const auto* evidence = std::get_if<Evidence>(&*observed)) {
    ask_store(FinishExec{key, conclude_exec(exec->second.receipt, *evidence)},
              [this, key](const Result<Done>& stored) {
                stored ? void(in_progress_.erase(key)) : start_over(key, stored.error());
              });
  } else {
    in_progress_.erase(key);
    wake_after(10ms);
  }
}

void ExecBroker::watch(OpenExec& exec, const Pids& pids) {
  const auto key = exec.receipt.key;
  exec.receipt.pids = pids;
  // A keeper that was still starting has missed the first request to stop.
  if (exec.receipt.cancelled_by) {
    node_context().runtime->stop_exec(key);
  }
  ask_store(NoteExecStarted{key, pids}, [this, key](const Result<Done>& noted) {
    if (!noted) {
      start_over(key, noted.error());
      return;
    }
    node_context().runtime->watch_exec(
        key, [self = ExecBrokerActor(this), key] { caf::anon_send(self, ExecKeeperDone{key}); });
  });
}

void ExecBroker::start_over(const ExecKey& key, const Failure& failure) {
  if (failure.fault != Fault::unavailable &&
      std::exchange(trouble_, failure.message) != failure.message) {
    spdlog::error("an exec has to wait: {}", failure.message);
  }
  in_progress_.erase(key);
  wake_after(delay_after(failure));
}

ExecBroker::Promise ExecBroker::add_waiter(const AwaitExec& request) {
  const auto number = ++last_waiter_;
  auto promise = make_response_promise<Result<AwaitExec::Reply>>();
  waiters_.emplace(number, Waiter{request.id, promise});
  ask_store(FindExec{request.id},
            [this, number, timeout = request.timeout](const Result<ExecReceipt>& receipt) {
              if (receipt && !has_ended(receipt->outcome.state)) {
                delayed_send(this, timeout, WaitTimedOut{number});
              } else {
                answer(number, receipt);
              }
            });
  return promise;
}

void ExecBroker::look_up_for(std::uint64_t waiter, const std::string& id) {
  ask_store(FindExec{id}, [this, waiter](const Result<ExecReceipt>& receipt) {
    if (!receipt || has_ended(receipt->outcome.state)) {
      answer(waiter, receipt);
    }
  });
}

void ExecBroker::answer(std::uint64_t waiter, const Result<AwaitExec::Reply>& reply) {
  if (auto found = waiters_.extract(waiter)) {
    found.mapped().promise.deliver(reply);
  }
}

}  // namespace troupe
