#pragma once

#include <condition_variable>
#include <mutex>

#include "app/api/client.hpp"
#include "app/console/mailbox.hpp"

namespace troupe::console {

// Keeps polling the node for what is on screen, and reconnects when the connection is lost.
class Watcher {
 public:
  Watcher(NodeAddress address, Mailbox& mailbox)
      : address_(std::move(address)), mailbox_(mailbox) {}

  // This needs a thread of its own.
  [[noreturn]] void run();

  void follow(Watch watch);
  void poll_now();

 private:
  NodeAddress address_;
  Mailbox& mailbox_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Watch watch_;
  bool urgent_ = false;
};

}  // namespace troupe::console
