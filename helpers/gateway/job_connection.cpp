#include "helpers/gateway/job_connection.hpp"

#include <array>
#include <charconv>
#include <limits>
#include <utility>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

namespace http = boost::beast::http;
using namespace std::chrono_literals;

constexpr std::size_t max_head_bytes = 64UL << 10;
constexpr auto idle_limit = 5min;
constexpr auto linger_limit = 2s;

void limit_reads(int socket, std::chrono::seconds limit) {
  const timeval time{.tv_sec = limit.count()};
  ::setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &time, sizeof time);
}

Rejection too_large() { return {413, "the request is larger than 32 MiB"}; }

Rejection rejection_for(const boost::system::error_code& error) {
  if (error == http::error::body_limit) {
    return too_large();
  }
  if (error == http::error::header_limit) {
    return {431, "the request's headers are larger than 64 KiB"};
  }
  return {400, "the request is not HTTP: " + error.message()};
}

}  // namespace

struct JobConnection::Parser : http::request_parser<http::string_body> {};

JobConnection::JobConnection(Fd socket)
    : socket_(std::move(socket)), hang_up_(::epoll_create1(EPOLL_CLOEXEC)) {
  const int on = 1;
  ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  limit_reads(socket_.get(), idle_limit);
  // libcurl can wait only for a descriptor to be readable, and the socket is also readable when it
  // has data. So an epoll descriptor reports the hang-up alone.
  epoll_event event{.events = EPOLLRDHUP};
  reusable_ = ::epoll_ctl(hang_up_.get(), EPOLL_CTL_ADD, socket_.get(), &event) == 0;
}

// Closing with bytes unread would reset the connection, and the job might lose the answer.
JobConnection::~JobConnection() {
  ::shutdown(socket_.get(), SHUT_WR);
  limit_reads(socket_.get(), linger_limit);
  const auto deadline = std::chrono::steady_clock::now() + linger_limit;
  while (receive() && std::chrono::steady_clock::now() < deadline) {
    unread_.clear();
  }
}

bool JobConnection::await_request() {
  return std::exchange(reusable_, false) && (!unread_.empty() || receive());
}

Checked<RequestHead> JobConnection::read_head() {
  parser_ = std::make_unique<Parser>();
  parser_->header_limit(max_head_bytes);
  // No limit is set yet, since the proxy streams its bodies.
  parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
  if (const auto error = parse_until([](const Parser& p) { return p.is_header_done(); })) {
    return tl::unexpected(*error);
  }
  const auto& message = parser_->get();
  RequestHead head{.method = message.method_string(), .target = message.target()};
  for (const auto& field : message) {
    head.headers.push_back({lowercase(field.name_string()), field.value()});
  }
  return head;
}

std::size_t JobConnection::body_bound() const {
  if (parser_->is_done()) {
    return 0;  // The request has no body.
  }
  return std::min<std::size_t>(parser_->content_length().value_or(max_body_bytes), max_body_bytes);
}

Checked<std::string> JobConnection::read_body() {
  auto& message = parser_->get();
  if (message.version() < 11) {
    return reject(505, "use HTTP/1.1, in which a cut reply can be told from a whole one");
  }
  if (parser_->content_length().value_or(0) > max_body_bytes) {
    return tl::unexpected(too_large());
  }
  if (lowercase(message[http::field::expect]) == "100-continue") {
    write_all(socket_.get(), "HTTP/1.1 100 Continue\r\n\r\n");
  }
  parser_->body_limit(max_body_bytes);
  if (const auto error = parse_until([](const Parser& p) { return p.is_done(); })) {
    return tl::unexpected(*error);
  }
  return std::move(message.body());
}

void JobConnection::begin_reply(const ReplyHead& head) {
  auto headers = head.headers;
  headers.push_back({"transfer-encoding", "chunked"});
  if (!may_go_on()) {
    headers.push_back({"connection", "close"});
  }
  const std::string reason =
      http::obsolete_reason(http::int_to_status(static_cast<unsigned>(head.status)));
  unsent_head_ = format_head("HTTP/1.1 " + std::to_string(head.status) + " " + reason, headers);
}

void JobConnection::send_part(std::string_view bytes) {
  auto text = std::exchange(unsent_head_, {});
  if (!bytes.empty()) {  // An empty chunk would end the reply.
    std::array<char, 16> digits{};
    text.reserve(text.size() + digits.size() + bytes.size());
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), bytes.size(), 16).ptr);
    text.append("\r\n").append(bytes).append("\r\n");
  }
  write_all(socket_.get(), text);
}

void JobConnection::end_reply() {
  reusable_ = write_all(socket_.get(), "0\r\n\r\n") && may_go_on();
}

std::string JobConnection::take_unread() { return std::exchange(unread_, {}); }

bool JobConnection::hangs_up_within(Duration time) const {
  pollfd watched{.fd = hang_up_.get(), .events = POLLIN};
  return ::poll(&watched, 1, static_cast<int>(time.count())) > 0;
}

// Every answer has a body, which after a HEAD would be taken for the start of the next answer.
bool JobConnection::may_go_on() const {
  return parser_->is_done() && parser_->keep_alive() && parser_->get().method() != http::verb::head;
}

bool JobConnection::receive() {
  std::array<char, 64UL << 10> bytes;
  ssize_t count = 0;
  do {
    count = ::read(socket_.get(), bytes.data(), bytes.size());
  } while (count < 0 && errno == EINTR);
  if (count > 0) {
    unread_.append(bytes.data(), static_cast<std::size_t>(count));
  }
  return count > 0;
}

std::optional<Rejection> JobConnection::parse_until(bool (*is_done)(const Parser&)) {
  while (!is_done(*parser_)) {
    boost::system::error_code error = http::error::need_more;
    if (!unread_.empty()) {
      unread_.erase(0, parser_->put(boost::asio::buffer(unread_), error));
    }
    if (error != http::error::need_more) {
      if (error) {
        return rejection_for(error);
      }
    } else if (unread_.size() > max_head_bytes) {  // The parser does not bound a chunk's header.
      return rejection_for(http::error::header_limit);
    } else if (!receive()) {
      return rejection_for(http::error::partial_message);
    }
  }
  return std::nullopt;
}

}  // namespace troupe::gateway
