#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "messages/time.hpp"

namespace troupe {

// Runs blocking tasks in named lanes: one at a time and in order within a lane, and side by side
// across lanes. A lane exists only while it has tasks, and threads are started as lanes need them.
class Lanes {
 public:
  struct Limits {
    std::size_t threads = 1;  // Lanes beyond this number take turns.
    Duration idle_time{};     // A thread ends after this long without a task.
  };

  struct Task {
    std::function<void()> run;      // This must not throw.
    std::string id;                 // A task with an id can be cancelled.
    std::function<void()> dropped;  // This is called instead if a waiting task is cancelled.
  };

  // Calls its argument after a pause. Lanes use it to try again when the system refuses a thread.
  using Later = std::function<void(std::function<void()>)>;

  Lanes(Limits limits, Later later);
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;

  // Waits for the tasks that are running, and discards the others.
  ~Lanes();

  void post(const std::string& lane, Task task);

  // Drops the waiting tasks with this id, and makes `should_stop()` true in those that run.
  void cancel(const std::string& id);

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace troupe
