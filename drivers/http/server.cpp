#include "drivers/http/server.hpp"

#include <cerrno>
#include <cstring>
#include <limits>
#include <optional>
#include <thread>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/steady_timer.hpp>
#include <sys/socket.h>
#include <sys/stat.h>

#include "drivers/http/connection.hpp"
#include "drivers/http/socket_path.hpp"

namespace troupe::http {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using Protocol = asio::generic::stream_protocol;
using Error = boost::system::error_code;

constexpr Limits owner_limits{.connections = 512,
                              .head = 5min,
                              .transfer = 30s,
                              .bytes_in_flight = std::numeric_limits<std::size_t>::max()};

constexpr Limits public_limits{.connections = 256,
                               .evicts = true,
                               .head = 5s,
                               .transfer = 30s,
                               .bytes_in_flight = 100UL << 20};

// Asio's own sockets would be inherited by the programs that the node starts.
constexpr int socket_flags = SOCK_CLOEXEC | SOCK_NONBLOCK;

class SocketServer final : public Server {
 public:
  SocketServer(const Protocol::endpoint& address, std::optional<SocketPath> path,
               const Limits& limits, Service service)
      : path_(std::move(path)),
        protocol_(address.protocol()),
        clients_{.service = std::move(service), .limits = limits} {
    const int fd = ::socket(protocol_.family(), SOCK_STREAM | socket_flags, 0);
    if (fd < 0) {
      throw boost::system::system_error(errno, boost::system::system_category());
    }
    acceptor_.assign(protocol_, fd);
    acceptor_.set_option(asio::socket_base::reuse_address(true));
    if (protocol_.family() == AF_INET6) {
      acceptor_.set_option(asio::ip::v6_only(false));
    }
    acceptor_.bind(address);
    if (path_) {
      ::chmod(path_->address.c_str(), 0600);
    }
    acceptor_.listen();
    await_client();
    thread_ = std::thread([this] { io_.run(); });
  }
  SocketServer(const SocketServer&) = delete;
  SocketServer& operator=(const SocketServer&) = delete;
  ~SocketServer() override { stop(); }

  [[nodiscard]] int open_connections() const override { return clients_.count; }

  [[nodiscard]] std::uint16_t port() const override {
    const auto bound = acceptor_.local_endpoint();
    asio::ip::tcp::endpoint address;
    std::memcpy(address.data(), bound.data(), std::min(bound.size(), address.capacity()));
    return address.port();
  }

  void stop() final {
    if (clients_.stopping.exchange(true)) {
      return;
    }
    if (path_) {
      ::unlink(path_->address.c_str());
    }
    for (auto waited = 0ms; clients_.unanswered > 0 && waited < 2s; waited += 1ms) {
      std::this_thread::sleep_for(1ms);
    }
    io_.stop();
    thread_.join();
    acceptor_.close();
    clients_.close_all();
  }

 private:
  void await_client() {
    acceptor_.async_wait(asio::socket_base::wait_read, [this](Error) { accept(); });
  }

  // At the limit of connections, or without a free descriptor, clients wait in the backlog.
  void accept() {
    const int fd = clients_.make_room()
                       ? ::accept4(acceptor_.native_handle(), nullptr, nullptr, socket_flags)
                       : -1;
    if (fd < 0) {
      pause_.expires_after(10ms);
      pause_.async_wait([this](Error) { await_client(); });
      return;
    }
    Socket socket(io_);
    Error error;
    socket.assign(protocol_, fd, error);
    if (error) {
      ::close(fd);
    } else {
      clients_.serve(std::move(socket));
    }
    await_client();
  }

  std::optional<SocketPath> path_;
  Protocol protocol_;
  Clients clients_;
  asio::io_context& io_ = *clients_.io;
  asio::basic_socket_acceptor<Protocol> acceptor_{io_};
  asio::steady_timer pause_{io_};
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::listen(const std::filesystem::path& socket,
                                               Service service) {
  auto path = SocketPath::of(socket);
  if (!path) {
    return failure_of(path);
  }
  try {
    ::unlink(path->address.c_str());
    const asio::local::stream_protocol::endpoint address(path->address);
    return std::make_unique<SocketServer>(address, std::move(*path), owner_limits,
                                          std::move(service));
  } catch (const boost::system::system_error& error) {
    return fail(Fault::storage,
                "cannot listen on " + socket.string() + ": " + error.code().message());
  }
}

Result<std::unique_ptr<Server>> Server::listen(const std::string& ip, std::uint16_t port,
                                               Service service) {
  try {
    const asio::ip::tcp::endpoint address(asio::ip::make_address(ip), port);
    return std::make_unique<SocketServer>(address, std::nullopt, public_limits, std::move(service));
  } catch (const boost::system::system_error& error) {
    return fail(Fault::conflict, error.code().message());
  }
}

}  // namespace troupe::http
