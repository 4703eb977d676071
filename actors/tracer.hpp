#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "messages/actors/basics.hpp"
#include "messages/ids.hpp"
#include "messages/inspection.hpp"

namespace troupe {

// Keeps the latest messages of those actors that somebody has asked about in the last seconds. A
// trace goes by an actor's name, so it outlasts a restart. Any thread may use it.
class Tracer {
 public:
  // Starts an actor so that its name is known before its first message.
  Inspectable enrol(const std::string& name, const std::function<Inspectable()>& start,
                    const std::optional<RunId>& run = std::nullopt);

  [[nodiscard]] bool is_on() const { return on_.load(std::memory_order_relaxed); }

  void note(caf::actor_id actor, caf::mailbox_element& message);

  // Returns the entries after an earlier page's `next`, or none without that. Each call keeps the
  // trace on for some more seconds.
  Result<TracePage> read(const std::string& name, std::optional<std::uint64_t> after);

 private:
  using Clock = std::chrono::steady_clock;

  struct Member {
    std::string name;
    std::optional<RunId> run;
  };

  struct Trace {
    Clock::time_point until;
    std::uint64_t total = 0;
    std::deque<TraceEntry> latest;
  };

  void end_lapsed();

  std::atomic<bool> on_ = false;
  std::mutex mutex_;
  std::map<caf::actor_id, Member> members_;
  std::map<std::string, Trace> traces_;
};

}  // namespace troupe
