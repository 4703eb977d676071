#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace troupe {

// Tells any thread whether this node's lease has held without a gap. After a gap, another node may
// have taken over the work that this one began before it. A single node's lease never ends.
class LeaseWatch {
 public:
  using Clock = std::chrono::steady_clock;
  enum class Term : std::uint64_t {};  // Each gap begins a new term.

  // `until` is counted from before the request, so it is never later than the database's own end.
  void note_renewal(Clock::time_point until, Clock::time_point now) {
    gaps_ += now > until_.load() ? 1U : 0U;
    until_ = until;
  }

  [[nodiscard]] Term term() const { return Term{gaps_.load()}; }

  // The end is read first, since a renewal counts its gap before it moves the end.
  [[nodiscard]] bool has_ended(Term earlier, Clock::time_point now) const {
    return now > until_.load() || earlier != term();
  }

 private:
  std::atomic<Clock::time_point> until_ = Clock::time_point::max();
  std::atomic<std::uint64_t> gaps_ = 0;
};

}  // namespace troupe
