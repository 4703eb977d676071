#include "drivers/http/connection.hpp"

#include <algorithm>
#include <limits>
#include <sstream>
#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/core.h>
#include <sys/socket.h>

#include "messages/text/strings.hpp"

namespace troupe::http {
namespace {

namespace asio = boost::asio;
namespace wire = boost::beast::http;
using Clock = std::chrono::steady_clock;
using Error = boost::system::error_code;

constexpr std::size_t max_head_bytes = 16UL << 10;
constexpr std::size_t buffer_bytes = 64UL << 10;
constexpr std::size_t max_unsent_bytes = 1UL << 20;
constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";

// This body grows as bytes arrive. Beast's own would reserve whatever length the client declares.
struct GrowingBody : wire::string_body {
  struct reader : wire::string_body::reader {  // NOLINT(readability-identifier-naming)
    using wire::string_body::reader::reader;
    static void init(const boost::optional<std::uint64_t>& /*length*/, Error& error) { error = {}; }
  };
};

Peer peer_of(Socket& socket) {
  ucred credentials{.uid = static_cast<uid_t>(-1)};
  socklen_t size = sizeof credentials;
  ::getsockopt(socket.native_handle(), SOL_SOCKET, SO_PEERCRED, &credentials, &size);
  return {credentials.uid, credentials.pid};
}

Headers headers_of(const wire::fields& fields) {
  Headers headers;
  for (const auto& field : fields) {
    const auto [entry, is_first] = headers.try_emplace(reading::lower_case(field.name_string()));
    entry->second.append(is_first ? "" : ", ").append(field.value());
  }
  return headers;
}

bool is_malformed(Error error) {
  return error.category() == Error(wire::error::bad_method).category() &&
         error != wire::error::end_of_stream;
}

}  // namespace

// Runs work on a connection's own thread, unless the connection has ended by then.
class ConnectionHandle {
 public:
  ConnectionHandle(std::weak_ptr<Connection> connection, std::shared_ptr<asio::io_context> io)
      : connection_(std::move(connection)), io_(std::move(io)) {}

  template <class Work>
  void post(Work work) const {
    asio::post(*io_, [weak = connection_, work = std::move(work)]() mutable {
      if (const auto connection = weak.lock()) {
        work(*connection);
      }
    });
  }

 private:
  std::weak_ptr<Connection> connection_;
  std::shared_ptr<asio::io_context> io_;
};

class ConnectionStream final : public Stream {
 public:
  ConnectionStream(ConnectionHandle handle, std::weak_ptr<void> while_open)
      : handle_(std::move(handle)), while_open_(std::move(while_open)) {}

  void send(std::string piece) override;
  void close() override;
  [[nodiscard]] bool is_open() const override { return !while_open_.expired(); }

 private:
  ConnectionHandle handle_;
  std::weak_ptr<void> while_open_;
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, Clients& clients)
      : peer_(peer_of(socket)), socket_(std::move(socket)), clients_(clients) {}

  void read_head() {
    parser_ = std::make_unique<Parser>();
    parser_->header_limit(max_head_bytes);
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
    begin(Phase::head, clients_.limits.head);
    wire::async_read_header(socket_, buffer_, *parser_, then(&Connection::on_head));
  }

  void close() {
    if (phase_ == Phase::closed) {
      return;
    }
    kept_.reset();
    streaming_.reset();
    if (std::exchange(phase_, Phase::closed) == Phase::answering) {
      --clients_.unanswered;
    }
    count_body(0);
    Error ignored;
    socket_.close(ignored);
    timer_.cancel();
    --clients_.count;
    clients_.open.erase(shared_from_this());
  }

  void send_piece(const std::string& piece) {
    unsent_ += piece;
    if (unsent_.size() > max_unsent_bytes) {
      close();
    } else if (phase_ == Phase::streaming && sending_.empty()) {
      on_piece_sent({});
    }
  }

  // Returns when the connection began to wait for its client. Waiting for the service does not
  // count.
  [[nodiscard]] Clock::time_point quiet_since() const { return quiet_since_; }

 private:
  enum class Phase : std::uint8_t { head, body, answering, streaming, draining, closed };
  using Parser = wire::request_parser<GrowingBody>;
  using Step = void (Connection::*)(Error);

  // Wraps a step so that it is skipped if the phase has changed meanwhile.
  std::function<void(Error, std::size_t)> then(Step step) {
    return [self = shared_from_this(), step, phase = phase_](Error error, std::size_t) {
      if (self->phase_ == phase) {
        ((*self).*step)(error);
      }
    };
  }

  void begin(Phase phase, Clock::duration limit) {
    phase_ = phase;
    quiet_since_ = Clock::now();
    deadline_ = quiet_since_ + limit;
    watch();
  }

  void watch() {
    const auto silence =
        phase_ == Phase::answering ? deadline_ : quiet_since_ + clients_.limits.head;
    if (std::min(deadline_, silence) <= Clock::now()) {
      close();
      return;
    }
    timer_.expires_at(std::min(deadline_, silence));
    timer_.async_wait([self = shared_from_this()](Error error) {
      if (!error && self->phase_ != Phase::closed) {
        self->watch();
      }
    });
  }

  void on_head(Error error) {
    if (error) {
      on_unreadable(error);
      return;
    }
    const auto& head = parser_->get();
    request_ = {head.method_string(), head.target(), "", peer_, headers_of(head)};
    auto admission = clients_.service.admit(request_);
    body_limit_ = admission.value_or(0);
    if (!admission) {
      refuse(std::move(admission.error()));
    } else if (parser_->content_length().value_or(0) > body_limit_) {
      on_unreadable(wire::error::body_limit);
    } else if (parser_->is_done()) {
      hand_over();
    } else {
      begin_body();
    }
  }

  // curl waits for "100 Continue" before it sends a large body.
  void begin_body() {
    parser_->body_limit(body_limit_);
    parser_->eager(true);
    buffer_.reserve(buffer_bytes);  // Beast would read 512 bytes at a time.
    begin(Phase::body, clients_.limits.transfer);
    if (boost::beast::iequals(parser_->get()[wire::field::expect], "100-continue")) {
      asio::async_write(socket_, asio::buffer(go_on), then(&Connection::on_body_part));
    } else {
      on_body_part({});
    }
  }

  void on_body_part(Error error) {
    quiet_since_ = Clock::now();
    count_body(parser_->get().body().size());
    shed_bodies();
    if (phase_ != Phase::body) {
      return;
    }
    if (error) {
      on_unreadable(error);
    } else if (parser_->is_done()) {
      hand_over();
    } else {
      wire::async_read_some(socket_, buffer_, *parser_, then(&Connection::on_body_part));
    }
  }

  void count_body(std::size_t bytes) {
    clients_.bytes_in_flight += bytes - std::exchange(counted_bytes_, bytes);
  }

  // The largest unfinished body is dropped, so that a few slow uploads cannot keep small ones out.
  void shed_bodies() {
    while (clients_.bytes_in_flight > clients_.limits.bytes_in_flight && phase_ == Phase::body) {
      const auto largest = *std::ranges::max_element(clients_.open, {}, [](const auto& other) {
        return other->phase_ == Phase::body ? other->counted_bytes_ + 1 : 0;
      });
      largest->socket_.cancel();
      largest->refuse(clients_.service.reject(503, "too many large requests are under way"));
    }
  }

  void on_unreadable(Error error) {
    if (error == wire::error::body_limit) {
      refuse(clients_.service.reject(
          413, body_limit_ == 0
                   ? "the request must have no body"
                   : fmt::format("the request is larger than {} MiB", body_limit_ >> 20)));
    } else if (is_malformed(error)) {
      refuse(clients_.service.reject(400, "the request is not HTTP: " + error.message()));
    } else {
      close();
    }
  }

  void refuse(Response response) {
    std::string().swap(parser_->get().body());
    ++clients_.unanswered;
    send(std::move(response));
  }

  void hand_over() {
    if (clients_.stopping) {
      close();
      return;
    }
    ++clients_.unanswered;
    phase_ = Phase::answering;
    quiet_since_ = deadline_ = Clock::time_point::max();
    timer_.cancel();
    request_.body = std::move(parser_->get().body());
    clients_.service.handle(std::exchange(request_, {}), [handle = handle()](Response response) {
      handle.post([answer = std::move(response)](Connection& connection) mutable {
        connection.send(std::move(answer));
      });
    });
  }

  ConnectionHandle handle() { return {weak_from_this(), clients_.io}; }

  void send(Response response) {
    if (phase_ == Phase::closed) {
      return;
    }
    count_body(0);
    if (response.kept) {
      kept_ = std::move(response.kept);
    }
    const auto& request = parser_->get();
    response_ = {};
    response_.result(response.status);
    response_.set(wire::field::content_type, response.content_type);
    for (const auto& [name, value] : response.headers) {
      response_.set(name, value);
    }
    response_.keep_alive(parser_->is_done() && request.keep_alive() && !response.stream);
    response_.body() = std::move(response.body);
    if (response.stream && request.method() != wire::verb::head) {
      begin_stream(response.stream);
      return;
    }
    response_.prepare_payload();
    if (request.method() == wire::verb::head) {
      response_.body().clear();
    }
    begin(Phase::answering, clients_.limits.transfer);
    wire::async_write(socket_, response_, then(&Connection::on_sent));
  }

  // A stream has no length, and ends with its connection. Reading tells when the client has gone.
  void begin_stream(const std::function<void(std::shared_ptr<Stream>)>& take) {
    --clients_.unanswered;
    phase_ = Phase::streaming;
    std::ostringstream start;
    start << response_;
    send_piece(start.str());
    socket_.async_read_some(buffer_.prepare(1), then(&Connection::on_client_gone));
    streaming_ = std::make_shared<bool>();
    take(std::make_shared<ConnectionStream>(handle(), streaming_));
  }

  void on_client_gone(Error /*error*/) { close(); }

  void on_piece_sent(Error error) {
    sending_ = std::exchange(unsent_, {});
    if (error) {
      close();
    } else if (!sending_.empty()) {
      asio::async_write(socket_, asio::buffer(sending_), then(&Connection::on_piece_sent));
    }
  }

  void on_sent(Error error) {
    std::string().swap(response_.body());  // The body may be huge, so an open connection frees it.
    if (error || (parser_->is_done() && !response_.keep_alive())) {
      close();
      return;
    }
    --clients_.unanswered;
    if (response_.keep_alive()) {
      read_head();
      return;
    }
    // Closing with unread bytes resets the connection, which may cost the client its answer.
    socket_.shutdown(Socket::shutdown_send, error);
    begin(Phase::draining, clients_.limits.transfer);
    drain(error);
  }

  void drain(Error error) {
    if (error) {
      close();
      return;
    }
    quiet_since_ = Clock::now();
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(buffer_bytes), then(&Connection::drain));
  }

  Peer peer_;
  Socket socket_;
  asio::steady_timer timer_{socket_.get_executor()};
  Clients& clients_;
  Phase phase_ = Phase::head;
  Clock::time_point quiet_since_;
  Clock::time_point deadline_;
  boost::beast::flat_buffer buffer_{buffer_bytes};
  std::unique_ptr<Parser> parser_;
  Request request_;
  std::size_t body_limit_ = 0;
  std::size_t counted_bytes_ = 0;
  wire::response<wire::string_body> response_;
  std::string sending_;
  std::string unsent_;
  std::shared_ptr<void> kept_;
  // A stream watches this, since a closed connection lives on in a server that has stopped.
  std::shared_ptr<void> streaming_;
};

void ConnectionStream::send(std::string piece) {
  handle_.post([text = std::move(piece)](Connection& connection) { connection.send_piece(text); });
}

void ConnectionStream::close() {
  handle_.post([](Connection& connection) { connection.close(); });
}

void Clients::close_all() const {
  for (const auto& connection : std::set(open)) {
    connection->close();
  }
}

bool Clients::make_room() {
  if (count >= limits.connections && limits.evicts) {
    const auto quietest = *std::ranges::min_element(open, {}, &Connection::quiet_since);
    if (quietest->quiet_since() != Clock::time_point::max()) {
      quietest->close();
    }
  }
  return count < limits.connections;
}

void Clients::serve(Socket socket) {
  ++count;
  (*open.insert(std::make_shared<Connection>(std::move(socket), *this)).first)->read_head();
}

}  // namespace troupe::http
