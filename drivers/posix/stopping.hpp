#pragma once

#include <atomic>
#include <stop_token>

namespace troupe {

// This flag is set when the process wants to end. Calls that wait for the network or for a program
// then give up, so that the threads which make them can be joined.
inline std::atomic<bool> process_is_stopping = false;

// A thread that does cancellable work keeps that work's token here, so that the blocking calls
// below it need no parameter for it.
inline thread_local std::stop_token current_work;

inline bool work_is_cancelled() { return current_work.stop_requested(); }

// Whether the calling thread should give up what it waits for.
inline bool should_stop() { return process_is_stopping || work_is_cancelled(); }

}  // namespace troupe
