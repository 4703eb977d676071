#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include <sys/eventfd.h>

#include "app/console/model/protocol.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe::console {

// Carries updates from the background threads to the thread that owns the screen.
class Mailbox {
 public:
  // The mailbox fills up while the terminal is stuck, and then nobody needs to poll the node.
  [[nodiscard]] bool is_full() const {
    const std::scoped_lock lock(mutex_);
    return updates_.size() >= 32;
  }

  void post(Update update) {
    const std::scoped_lock lock(mutex_);
    updates_.push_back(std::move(update));
    ::eventfd_write(wake_up_.get(), 1);
  }

  std::vector<Update> take() {
    const std::scoped_lock lock(mutex_);
    eventfd_t rings = 0;
    ::eventfd_read(wake_up_.get(), &rings);
    return std::exchange(updates_, {});
  }

  // The descriptor is readable while there are updates.
  [[nodiscard]] int descriptor() const { return wake_up_.get(); }

 private:
  mutable std::mutex mutex_;
  std::vector<Update> updates_;
  Fd wake_up_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
};

}  // namespace troupe::console
