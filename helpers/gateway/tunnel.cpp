#include "helpers/gateway/tunnel.hpp"

#include <array>
#include <cerrno>
#include <utility>

#include <poll.h>
#include <sys/socket.h>

namespace troupe::gateway {
namespace {

constexpr int idle_limit_ms = 15 * 60 * 1000;

bool may_try_again() { return errno == EAGAIN || errno == EINTR; }

// A Flow is one direction of a tunnel. It reads only when it has nothing left to write, so it holds
// one read at most.
class Flow {
 public:
  Flow(int from, TunnelEnd to) : from_(from), to_(std::move(to)) {}

  [[nodiscard]] bool has_ended() const { return ended_; }

  [[nodiscard]] pollfd awaited() const {
    if (!to_.unsent.empty()) {
      return {.fd = to_.socket, .events = POLLOUT};
    }
    return {.fd = ended_ ? -1 : from_, .events = POLLIN};
  }

  // Returns false if a socket has failed.
  bool advance() { return to_.unsent.empty() ? read() : write(); }

 private:
  bool read() {
    std::array<char, 64UL << 10> bytes;
    const auto count = ::recv(from_, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count < 0) {
      return may_try_again();
    }
    if (count == 0) {
      ended_ = true;
      ::shutdown(to_.socket, SHUT_WR);
    }
    to_.unsent.assign(bytes.data(), static_cast<std::size_t>(count));
    return true;
  }

  bool write() {
    const auto count = ::send(to_.socket, to_.unsent.data(), to_.unsent.size(), MSG_DONTWAIT);
    if (count < 0) {
      return may_try_again();
    }
    to_.unsent.erase(0, static_cast<std::size_t>(count));
    return true;
  }

  int from_;
  TunnelEnd to_;
  bool ended_ = false;
};

}  // namespace

void run_tunnel(TunnelEnd left, TunnelEnd right) {
  const int left_socket = left.socket;
  Flow leftward(right.socket, std::move(left));
  Flow rightward(left_socket, std::move(right));
  while (!leftward.has_ended() || !rightward.has_ended()) {
    std::array awaited{leftward.awaited(), rightward.awaited()};
    const int ready = ::poll(awaited.data(), awaited.size(), idle_limit_ms);
    if (ready == 0 || (ready < 0 && !may_try_again()) ||
        (awaited[0].revents != 0 && !leftward.advance()) ||
        (awaited[1].revents != 0 && !rightward.advance())) {
      return;
    }
  }
}

}  // namespace troupe::gateway
