#pragma once

#include <map>
#include <utility>
#include <vector>

#include "actors/runtime.hpp"

namespace troupe {

// This runtime has workers that run until the test ends them.
class ScriptedRuntime final : public Runtime {
 public:
  struct Worker {
    Assignment job;
    Evidence evidence;
    std::vector<std::function<void()>> watchers;
  };

  void start_or_adopt(Assignment job, std::shared_ptr<const Config> /*config*/,
                      std::function<void(Result<AttemptStatus>)> then) override {
    if (trouble) {
      then(tl::unexpected(*trouble));
      return;
    }
    if (instant_end) {
      instant_end->at = now();
    }
    const auto [worker, fresh] =
        workers.try_emplace(job.attempt, Worker{job, {.record = {.end = instant_end}}});
    if (worker->second.evidence.record.end) {
      then(worker->second.evidence);
    } else {
      then(Running{.pids = {2, 1}, .adopted = !fresh});
    }
  }

  void watch(const AttemptId& attempt, std::function<void()> then) override {
    auto& worker = workers.at(attempt);
    worker.evidence.record.end ? then() : worker.watchers.push_back(std::move(then));
  }

  void pass_messages(const AttemptId& /*attempt*/, std::vector<Message> /*messages*/,
                     std::function<void(Result<Done>)> then) override {
    then(Done{});
  }

  void stop(const AttemptId& attempt) override {
    if (workers.contains(attempt) && !workers[attempt].evidence.record.end) {
      end(attempt, {.stopped = StopCause::cancel});
    }
  }

  void read_outbox(const ParentRun& parent, std::function<void(Result<Outbox>)> then) override {
    then(outboxes[parent.attempt.run]);
  }

  void read_meter(const AttemptId& /*attempt*/, std::function<void(Meter)> /*then*/) override {}

  void read_report(const AttemptId& /*attempt*/,
                   std::function<void(Result<std::string>)> then) override {
    then(report);
  }

  void settle(const Unsettled& work, std::function<void(Result<Changes>)> then) override {
    intents.push_back(work.intent);
    settling.push_back(std::move(then));
  }

  void with_forge(const ForgeLane& /*lane*/,
                  std::function<void(ForgeClients&, const Host&)> work) override {
    work(forges, {});
  }

  void remove_folders(std::vector<AttemptId> attempts,
                      std::function<void(std::vector<AttemptId>)> then) override {
    for (const auto& attempt : attempts) {
      workers.erase(attempt);
    }
    then(std::move(attempts));
  }

  Instant trusted_time() override { return now(); }
  void tidy() override {}
  [[nodiscard]] bool is_tidying() const override { return false; }

  void start_or_adopt_exec(OpenExec exec, std::shared_ptr<const Config> /*config*/,
                           std::function<void(Result<AttemptStatus>)> then) override {
    const auto& evidence = execs[exec.receipt.key].evidence;
    evidence.record.end ? then(evidence) : then(Running{.pids = {2, 1}});
  }

  void watch_setup(const std::filesystem::path& /*build*/, std::function<void()> then) override {
    then();
  }

  void watch_exec(const ExecKey& key, std::function<void()> then) override {
    auto& exec = execs.at(key);
    exec.evidence.record.end ? then() : exec.watchers.push_back(std::move(then));
  }

  void stop_exec(const ExecKey& key) override {
    if (execs.contains(key) && !execs[key].evidence.record.end) {
      end_exec(key, {.stopped = StopCause::cancel});
    }
  }

  void remove_exec_folders(std::vector<ExecKey> keys,
                           std::function<void(std::vector<ExecKey>)> then) override {
    for (const auto& key : keys) {
      execs.erase(key);
    }
    then(std::move(keys));
  }

  void read_exec_output(const ExecReceipt& /*receipt*/,
                        std::function<void(Result<ExecOutput>)> then) override {
    then(ExecOutput{});
  }

  void end_exec(const ExecKey& key, const WorkerEnd& how) {
    execs.at(key).evidence.record.end = how;
    for (const auto& watcher : std::exchange(execs.at(key).watchers, {})) {
      watcher();
    }
  }

  void end(const AttemptId& attempt, const WorkerEnd& how) {
    auto& worker = workers.at(attempt);
    worker.evidence.has_outbox = outboxes.contains(attempt.run);
    worker.evidence.record.end = how;
    worker.evidence.record.end->at = now();
    for (const auto& watcher : std::exchange(worker.watchers, {})) {
      watcher();
    }
  }

  ForgeClients forges;
  std::function<Instant()> now;
  std::map<AttemptId, Worker> workers;
  std::map<ExecKey, Worker> execs;
  std::map<RunId, Result<Outbox>> outboxes;
  std::string report;  // Every run has this report.
  std::vector<ChangeIntent> intents;
  std::vector<std::function<void(Result<Changes>)>> settling;
  std::optional<WorkerEnd> instant_end;  // If set, new workers end at once.
  std::optional<Failure> trouble;        // If set, every check of a worker fails.
};

}  // namespace troupe
