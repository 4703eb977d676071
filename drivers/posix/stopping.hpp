#pragma once

#include <atomic>

namespace troupe {

// Set when the process wants to end. Calls that wait for the network or for a program give up, so
// that the threads which make them can be joined.
inline std::atomic<bool> process_is_stopping = false;

// Whether the calling thread should give up what it waits for.
inline bool should_stop() { return process_is_stopping; }

}  // namespace troupe
