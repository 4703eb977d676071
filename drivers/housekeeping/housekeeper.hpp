#pragma once

#include <atomic>
#include <chrono>
#include <functional>

#include <boost/asio/thread_pool.hpp>

#include "drivers/housekeeping/trusted_clock.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe {

// The Housekeeper frees a node's space on a thread of its own, so that no start and no verdict
// waits for a removal. The next node's first sweep finds what a stop or a crash has left undone.
class Housekeeper {
 public:
  Housekeeper(std::filesystem::path state, std::string boot_id);

  Instant trusted_time() { return clock_.read().trusted; }

  // Removes the HOME and /tmp of an attempt that has ended.
  void clear_after(const AttemptFolder& attempt);

  void sweep();

  void post(std::function<void()> work);
  [[nodiscard]] bool is_busy() const { return tasks_ > 0; }

 private:
  void remove_temporary_folders(const AttemptFolder& attempt);
  void clear_after_earlier_attempts();

  std::filesystem::path state_;
  TrustedClock clock_;
  std::atomic<int> tasks_ = 0;
  std::atomic<bool> sweep_is_waiting_ = false;
  std::optional<std::chrono::steady_clock::time_point> swept_at_;
  boost::asio::thread_pool thread_{1};  // The thread is declared last, so that it ends first.
};

}  // namespace troupe
