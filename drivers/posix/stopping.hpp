#pragma once

#include <atomic>
#include <functional>
#include <stop_token>
#include <utility>

namespace troupe {

// This flag is set when the process wants to end. Calls that wait for the network or for a program
// then give up, so that the threads which make them can be joined.
inline std::atomic<bool> process_is_stopping = false;

// A thread that does cancellable work keeps that work's token here, so that the blocking calls
// below it need no parameter for it.
inline thread_local std::stop_token current_work;

inline bool work_is_cancelled() { return current_work.stop_requested(); }

// While one of these exists, its thread's work also stops once the condition is true. Unlike a
// token, that needs no other thread to have run first, as after the whole process was frozen.
class StopWhen {
 public:
  explicit StopWhen(std::function<bool()> condition) { current = std::move(condition); }
  StopWhen(const StopWhen&) = delete;
  StopWhen& operator=(const StopWhen&) = delete;
  ~StopWhen() { current = nullptr; }

  static bool is_met() { return current && current(); }

 private:
  static inline thread_local std::function<bool()> current;
};

// Whether the calling thread should give up what it waits for.
inline bool should_stop() {
  return process_is_stopping || work_is_cancelled() || StopWhen::is_met();
}

}  // namespace troupe
