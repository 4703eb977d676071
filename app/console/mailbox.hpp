#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include <sys/eventfd.h>

#include "app/console/model/protocol.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe::console {

// How the threads that wait for things reach the one that owns the screen.
class Mailbox {
 public:
  // While the screen takes nothing, as when its terminal is stuck, no one need look for news.
  [[nodiscard]] bool is_full() const {
    const std::scoped_lock lock(mutex_);
    return news_.size() >= 32;
  }

  void post(News news) {
    const std::scoped_lock lock(mutex_);
    news_.push_back(std::move(news));
    ::eventfd_write(bell_.get(), 1);
  }

  std::vector<News> take() {
    const std::scoped_lock lock(mutex_);
    eventfd_t rings = 0;
    ::eventfd_read(bell_.get(), &rings);
    return std::exchange(news_, {});
  }

  // Readable while there is news.
  [[nodiscard]] int descriptor() const { return bell_.get(); }

 private:
  mutable std::mutex mutex_;
  std::vector<News> news_;
  Fd bell_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
};

}  // namespace troupe::console
