#include "drivers/http/server.hpp"

#include <atomic>
#include <optional>
#include <thread>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/basic_stream.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <sys/socket.h>
#include <sys/stat.h>

#include "drivers/http/socket_path.hpp"

namespace troupe::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using namespace std::chrono_literals;
using Local = asio::local::stream_protocol;
using Error = boost::system::error_code;

constexpr std::uint64_t max_body_bytes = 4UL << 20;
constexpr int max_connections = 512;
constexpr auto idle_limit = 5min;
constexpr auto transfer_limit = 30s;
constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";

// What the connections share with their server.
struct Shared {
  Service service;
  std::atomic<int> connections = 0;
  std::atomic<int> unanswered = 0;
  std::atomic<bool> stopping = false;
};

Peer peer_of(Local::socket& socket) {
  ucred credentials{.uid = static_cast<uid_t>(-1)};
  socklen_t size = sizeof credentials;
  ::getsockopt(socket.native_handle(), SOL_SOCKET, SO_PEERCRED, &credentials, &size);
  return {credentials.uid, credentials.pid};
}

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Local::socket socket, Shared& shared)
      : peer_(peer_of(socket)), stream_(std::move(socket)), shared_(shared) {
    ++shared_.connections;
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { --shared_.connections; }

  void read_header() {
    parser_ = std::make_unique<Parser>();
    parser_->body_limit(max_body_bytes);
    stream_.expires_after(idle_limit);
    beast::http::async_read_header(stream_, buffer_, *parser_, then(&Connection::on_header));
  }

 private:
  using Parser = beast::http::request_parser<beast::http::string_body>;
  using Step = void (Connection::*)(Error);

  std::function<void(Error, std::size_t)> then(Step step) {
    return [self = shared_from_this(), step](Error error, std::size_t) { ((*self).*step)(error); };
  }

  // curl waits for leave before it sends a large body.
  void on_header(Error error) {
    stream_.expires_after(transfer_limit);
    if (!error && beast::iequals(parser_->get()[beast::http::field::expect], "100-continue")) {
      asio::async_write(stream_, asio::buffer(go_on), then(&Connection::read_body));
    } else {
      read_body(error);
    }
  }

  void read_body(Error error) {
    if (error) {
      on_request(error);
    } else {
      beast::http::async_read(stream_, buffer_, *parser_, then(&Connection::on_request));
    }
  }

  void on_request(Error error) {
    const bool malformed = error.category() == Error(beast::http::error::bad_method).category() &&
                           error != beast::http::error::end_of_stream;
    if (shared_.stopping || (error && !malformed)) {
      return;
    }
    ++shared_.unanswered;
    auto& message = parser_->get();
    keep_alive_ = !error && message.keep_alive();
    if (error == beast::http::error::body_limit) {
      send(shared_.service.reject(413, "the request is larger than 4 MiB"));
    } else if (error) {
      send(shared_.service.reject(400, "the request is not HTTP: " + error.message()));
    } else {
      shared_.service.handle(
          {message.method_string(), message.target(), std::move(message.body()), peer_},
          [self = shared_from_this()](Response response) {
            asio::post(
                self->stream_.get_executor(),
                [self, answer = std::move(response)]() mutable { self->send(std::move(answer)); });
          });
    }
  }

  void send(Response response) {
    response_ = {};
    response_.result(response.status);
    response_.set(beast::http::field::content_type, "application/json");
    response_.keep_alive(keep_alive_);
    response_.body() = std::move(response.body);
    response_.prepare_payload();
    stream_.expires_after(transfer_limit);
    beast::http::async_write(stream_, response_, then(&Connection::on_sent));
  }

  void on_sent(Error error) {
    --shared_.unanswered;
    std::string().swap(response_.body());  // It may be huge, and the connection may stay.
    if (!error && keep_alive_) {
      read_header();
    }
  }

  Peer peer_;
  beast::basic_stream<Local> stream_;
  Shared& shared_;
  beast::flat_buffer buffer_;
  std::unique_ptr<Parser> parser_;
  beast::http::response<beast::http::string_body> response_;
  bool keep_alive_ = false;
};

class UnixServer final : public Server {
 public:
  UnixServer(SocketPath path, Service service)
      : path_(std::move(path)), shared_{.service = std::move(service)} {
    ::unlink(path_.address.c_str());
    acceptor_ = Local::acceptor(io_, Local::endpoint(path_.address));
    ::chmod(path_.address.c_str(), 0600);
    accept();
    thread_ = std::thread([this] { io_.run(); });
  }
  UnixServer(const UnixServer&) = delete;
  UnixServer& operator=(const UnixServer&) = delete;
  ~UnixServer() override { stop(); }

  [[nodiscard]] int open_connections() const override { return shared_.connections; }

  void stop() final {
    if (shared_.stopping.exchange(true)) {
      return;
    }
    ::unlink(path_.address.c_str());
    for (auto waited = 0ms; shared_.unanswered > 0 && waited < 2s; waited += 1ms) {
      std::this_thread::sleep_for(1ms);
    }
    io_.stop();
    thread_.join();
  }

 private:
  // At the limit, or out of descriptors, clients wait in the backlog.
  void accept() {
    acceptor_.async_accept([this](Error error, Local::socket socket) {
      if (!error) {
        std::make_shared<Connection>(std::move(socket), shared_)->read_header();
      }
      accept_when_free(error ? 50ms : 0ms);
    });
  }

  void accept_when_free(std::chrono::milliseconds delay) {
    pause_.expires_after(delay);
    pause_.async_wait([this](Error) {
      if (shared_.connections < max_connections) {
        accept();
      } else {
        accept_when_free(10ms);
      }
    });
  }

  SocketPath path_;
  Shared shared_;
  asio::io_context io_{1};
  Local::acceptor acceptor_{io_};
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
    return std::make_unique<UnixServer>(std::move(*path), std::move(service));
  } catch (const boost::system::system_error& error) {
    return fail(Fault::storage,
                "cannot listen on " + socket.string() + ": " + error.code().message());
  }
}

}  // namespace troupe::http
