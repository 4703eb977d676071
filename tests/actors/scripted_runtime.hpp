#pragma once

#include <map>
#include <utility>
#include <vector>

#include "drivers/runtime/runtime.hpp"

namespace troupe {

// Workers that run until the test ends them.
class ScriptedRuntime final : public Runtime {
 public:
  struct Worker {
    std::optional<WorkerEnd> end;
    std::vector<std::function<void()>> watchers;
  };

  void attend(Assignment job, std::shared_ptr<const Config> /*config*/,
              std::function<void(Result<Sighting>)> then) override {
    if (trouble) {
      then(tl::unexpected(*trouble));
      return;
    }
    const auto [worker, fresh] = workers.try_emplace(job.attempt, Worker{.end = instant_end});
    if (worker->second.end) {
      then(Evidence{.record = {.end = worker->second.end}});
    } else {
      then(AtWork{.pids = {2, 1}, .adopted = !fresh});
    }
  }

  void watch(const AttemptId& attempt, std::function<void()> then) override {
    auto& worker = workers.at(attempt);
    worker.end ? then() : worker.watchers.push_back(std::move(then));
  }

  void stop(const AttemptId& attempt) override {
    if (workers.contains(attempt) && !workers[attempt].end) {
      end(attempt, {.stopped = StopCause::cancel});
    }
  }

  void remove_folders(std::vector<AttemptId> attempts,
                      std::function<void(std::vector<AttemptId>)> then) override {
    for (const auto& attempt : attempts) {
      workers.erase(attempt);
    }
    then(std::move(attempts));
  }

  void end(const AttemptId& attempt, const WorkerEnd& how) {
    auto& worker = workers.at(attempt);
    worker.end = how;
    for (const auto& watcher : std::exchange(worker.watchers, {})) {
      watcher();
    }
  }

  std::map<AttemptId, Worker> workers;
  std::optional<WorkerEnd> instant_end;  // Makes new workers end at once.
  std::optional<Failure> trouble;        // Makes every look fail.
};

}  // namespace troupe
