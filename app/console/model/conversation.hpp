#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/console/model/protocol.hpp"

namespace troupe::console {

Input classify(std::string_view line);

// A task or a shell command that is under way.
struct Exchange {
  int id = 0;
  Input input;
  Instant since;
  Progress progress;
  bool cancelling = false;
};

struct Entry {
  std::optional<Input> input;  // A notice has no input.
  Answer answer;
};

// Holds each typed line as it waits, runs and is answered. At most one task and one shell command
// run at a time, and a task starts only when nothing else runs.
class Conversation {
 public:
  static constexpr std::size_t max_waiting = 100;

  struct Waiting {
    Input input;
    bool overtakes = false;  // A shell command that was typed during a task waits for no task.
  };

  [[nodiscard]] Effects submit(Input input, Instant now);
  [[nodiscard]] Effects end(Ended ended, Instant now);
  void advance(Progress progress);

  // Cancels the shell command, or else the task. A second call stops waiting for it.
  [[nodiscard]] Effects cancel(Instant now);

  std::string take_back();
  void note(std::string text, bool good) { record({.answer = {"", std::move(text), good}}); }
  void clear() { entries_.clear(); }

  [[nodiscard]] bool is_busy() const { return task_ || shell_; }
  [[nodiscard]] const std::optional<Exchange>& task() const { return task_; }
  [[nodiscard]] const std::optional<Exchange>& shell() const { return shell_; }
  [[nodiscard]] const std::deque<Waiting>& waiting() const { return waiting_; }
  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }

 private:
  std::optional<Exchange>* find(int id);
  std::deque<Waiting>::iterator next();
  Effects drain(Instant now);
  void record(Entry entry);

  std::optional<Exchange> task_;
  std::optional<Exchange> shell_;
  std::deque<Waiting> waiting_;
  std::deque<Entry> entries_;
  int last_id_ = 0;
};

}  // namespace troupe::console
