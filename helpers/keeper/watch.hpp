#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "messages/evidence.hpp"

namespace troupe {

// Makes the keeper's decisions: when to signal the worker's tree, and what to record about its end.
// It does no I/O and is told the time.
class Watch {
 public:
  using Clock = std::chrono::steady_clock;
  using Time = Clock::time_point;

  enum class Order : std::uint8_t {
    wait,
    terminate,
    kill_job,  // This spares the gateway, which has yet to report the cost of the last calls.
    kill,
    give_up,  // Something survives SIGKILL, such as a process of another user.
  };

  struct Limits {
    std::optional<Duration> timeout;
    std::optional<Duration> silence;
  };

  Watch(WorkerKind kind, Limits limits, Time now)
      : kind_(kind), limits_(limits), started_(now), last_sign_(now) {}

  // These limits hold instead, counted from now.
  void start_over(Limits limits, Time now) {
    limits_ = limits;
    started_ = last_sign_ = now;
  }

  void sign_of_life(Time now) { last_sign_ = now; }
  void stop(StopCause cause, Time now);

  // A job that uses too much is killed with no grace. That overrules its own end, but no stop.
  void overused(const Overuse& overuse, Time now);

  // Only the first status counts.
  void worker_ended(int wait_status, Time now);

  // None of the job's processes is left. Taking a sandbox down may still take a while.
  void job_ended(Time now);

  // From here on an agent's result stands, whatever ends it.
  void agent_gave_result() { decided_ = true; }

  // Call this while the tree has a process, after every event and at `next_deadline`.
  Order order(Time now);
  [[nodiscard]] std::optional<Time> next_deadline(Time now) const;

  [[nodiscard]] const WorkerEnd& end() const { return end_; }

 private:
  void check_limits(Time now);

  WorkerKind kind_;
  Limits limits_;
  Time started_;
  Time last_sign_;
  bool decided_ = false;              // No later stop changes the verdict.
  std::optional<Time> terminate_at_;  // This is set once the tree is to end.
  std::optional<Time> terminated_;
  WorkerEnd end_;
};

}  // namespace troupe
