#pragma once

#include <condition_variable>
#include <filesystem>
#include <mutex>

#include "app/console/mailbox.hpp"

namespace troupe::console {

// Keeps polling the node for what is on screen, and reconnects when the connection is lost.
class Watcher {
 public:
  Watcher(std::filesystem::path state, Mailbox& mailbox)
      : state_(std::move(state)), mailbox_(mailbox) {}

  // This needs a thread of its own.
  [[noreturn]] void run();

  void follow(Watch watch);
  void poll_now();

 private:
  std::filesystem::path state_;
  Mailbox& mailbox_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Watch watch_;
  bool urgent_ = false;
};

}  // namespace troupe::console
