#pragma once

#include <functional>

#include <boost/asio/thread_pool.hpp>
#include <sys/types.h>

#include "drivers/state/attempt_folder.hpp"

namespace troupe {

// Follows keepers without blocking a thread, whether this node started them or adopted them.
class KeeperMonitor {
 public:
  explicit KeeperMonitor(boost::asio::thread_pool& pool) : pool_(pool) {}

  // Calls back when the keeper has recorded the end or has gone, which may be at once.
  void watch(const AttemptFolder& folder, std::function<void()> then);

  // Asks the keeper to cancel its worker.
  void stop(const AttemptFolder& folder);

  // Waits for a keeper that is this node's child, so that it leaves no zombie.
  void reap(pid_t keeper);

 private:
  boost::asio::thread_pool& pool_;
};

}  // namespace troupe
