#include "actors/runtime/keeper_monitor.hpp"

#include <cerrno>
#include <memory>
#include <utility>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/optional.hpp>  // Boost.Process 1.81 forgets to include it.
#include <boost/process/v2/process.hpp>
#include <spdlog/spdlog.h>

#include "actors/runtime/call_after.hpp"
#include "drivers/keeper/keeper_protocol.hpp"

namespace troupe {

namespace asio = boost::asio;
using namespace std::chrono_literals;

// The writing end of a FIFO reports an error once its last reader has gone. That works alike for
// a keeper that is this node's child and for one that it adopted.
void KeeperMonitor::watch(const AttemptFolder& folder, std::function<void()> then) {
  asio::post(pool_, [this, folder, then = std::move(then)] {
    Fd control = open_keeper_control(folder.control());
    if (!control) {
      // Unless the FIFO just has no reader, the keeper may live, and is then polled.
      errno == ENXIO ? then() : call_after(pool_, 1s, then);
      return;
    }
    const auto fifo = std::make_shared<asio::posix::stream_descriptor>(pool_, control.release());
    fifo->async_wait(asio::posix::descriptor_base::wait_error,
                     [fifo, then](auto /*error*/) { then(); });
  });
}

void KeeperMonitor::stop(const AttemptFolder& folder) {
  asio::post(pool_, [this, folder] {
    if (const Fd control = open_keeper_control(folder.control())) {
      write_all(control.get(), "c");
    } else if (errno != ENXIO && errno != ENOENT) {
      call_after(pool_, 100ms, [this, folder] { stop(folder); });
    }
  });
}

// This uses a handle, since a `process` would kill the keeper when the node stops.
void KeeperMonitor::reap(pid_t keeper) {
  try {
    const auto handle =
        std::make_shared<boost::process::v2::process_handle>(pool_.get_executor(), keeper);
    handle->async_wait([handle](auto /*error*/, auto /*status*/) {});
  } catch (const boost::system::system_error& error) {
    spdlog::warn("keeper {} will stay a zombie: {}", keeper, error.what());
  }
}

}  // namespace troupe
