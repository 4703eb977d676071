#include "helpers/gateway/provider.hpp"

#include <system_error>
#include <utility>

#include <boost/algorithm/string/trim.hpp>

#include "drivers/http/curl_setup.hpp"
#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

constexpr long connect_limit_seconds = 30;
constexpr std::size_t max_idle_connections = 8;
constexpr std::size_t max_part_bytes = 64UL << 10;

}  // namespace

ConnectionPool::Connection ConnectionPool::take() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) {
    return Connection(curl_multi_init());
  }
  auto connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

void ConnectionPool::give_back(Connection connection) {
  const std::scoped_lock lock(mutex_);
  if (connection && idle_.size() < max_idle_connections) {
    idle_.push_back(std::move(connection));
  }
}

ProviderExchange::ProviderExchange(ConnectionPool& pool, const Route& route, std::string_view body,
                                   int cancel_fd)
    : pool_(pool), connection_(pool.take()), cancel_fd_(cancel_fd) {
  CURL* transfer = transfer_.get();
  set_request(route, body);
  troupe::http::set_route(transfer, route.url);
  // HTTP/2 gains nothing for one call at a time, and its flow control would buffer the reply.
  curl_easy_setopt(transfer, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  // This also decodes a reply that is compressed regardless.
  curl_easy_setopt(transfer, CURLOPT_ACCEPT_ENCODING, "identity");
  curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT, connect_limit_seconds);
  curl_easy_setopt(transfer, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(transfer, CURLOPT_ERRORBUFFER, error_.data());
  curl_easy_setopt(transfer, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(transfer, CURLOPT_HEADERDATA, this);
  curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(transfer, CURLOPT_WRITEDATA, this);
  if (curl_multi_add_handle(connection_.get(), transfer) != CURLM_OK) {
    result_ = CURLE_FAILED_INIT;
  }
}

ProviderExchange::~ProviderExchange() {
  curl_multi_remove_handle(connection_.get(), transfer_.get());
  pool_.give_back(std::move(connection_));
}

void ProviderExchange::set_request(const Route& route, std::string_view body) {
  // An empty Expect header saves a round trip for a large body.
  headers_.reset(curl_slist_append(nullptr, "Expect:"));
  for (const auto& [name, value] : route.headers) {
    curl_slist_append(headers_.get(), std::string(name).append(": ").append(value).c_str());
  }
  CURL* transfer = transfer_.get();
  curl_easy_setopt(transfer, CURLOPT_URL, route.url.c_str());
  curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, headers_.get());
  if (route.method != "POST") {
    curl_easy_setopt(transfer, CURLOPT_CUSTOMREQUEST, route.method.c_str());
    return;
  }
  curl_easy_setopt(transfer, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, body.begin());
}

void ProviderExchange::run_until(const auto& is_ready, Duration longest_poll) {
  while (!is_ready() && !result_ && !cancelled_) {
    int count = 0;
    if (curl_multi_perform(connection_.get(), &count) != CURLM_OK) {
      result_ = CURLE_FAILED_INIT;
    } else if (const auto* done = curl_multi_info_read(connection_.get(), &count)) {
      result_ = done->data.result;
    } else {
      curl_waitfd cancel{.fd = cancel_fd_, .events = CURL_WAIT_POLLIN};
      curl_multi_poll(connection_.get(), &cancel, 1,
                      is_ready() ? 0 : static_cast<int>(longest_poll.count()), nullptr);
      cancelled_ = cancel.revents != 0;
    }
  }
}

std::optional<ReplyHead> ProviderExchange::read_head() {
  run_until([this] { return head_is_whole_; });
  return head_is_whole_ ? std::optional(head_) : std::nullopt;
}

bool ProviderExchange::await_part(Duration timeout) {
  if (received_.empty() && !result_) {
    curl_easy_pause(transfer_.get(), CURLPAUSE_CONT);
  }
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  run_until([&] { return !received_.empty() || std::chrono::steady_clock::now() >= deadline; },
            timeout);
  return !received_.empty() || result_ || cancelled_;
}

std::string ProviderExchange::read_part() {
  while (!await_part(std::chrono::minutes(1))) {
    // The run's `silence` is the limit on this wait.
  }
  return std::exchange(received_, {});
}

bool ProviderExchange::distrusts_certificate() const {
  return result_ == CURLE_PEER_FAILED_VERIFICATION || result_ == CURLE_SSL_CACERT_BADFILE;
}

// libcurl's own message may quote a proxy's URL with its password, so it is used only for TLS
// errors.
std::string ProviderExchange::failure() const {
  if (distrusts_certificate() || result_ == CURLE_SSL_CONNECT_ERROR) {
    return error_.data();
  }
  std::string cause = curl_easy_strerror(result_.value_or(CURLE_ABORTED_BY_CALLBACK));
  long number = 0;
  curl_easy_getinfo(transfer_.get(), CURLINFO_OS_ERRNO, &number);
  if (number != 0) {
    cause += " (" + std::generic_category().message(static_cast<int>(number)) + ")";
  }
  return cause;
}

std::size_t ProviderExchange::on_header(char* bytes, std::size_t, std::size_t size, void* self) {
  static_cast<ProviderExchange*>(self)->take_header_line(
      boost::trim_copy(std::string_view(bytes, size)));
  return size;
}

std::size_t ProviderExchange::on_body(char* bytes, std::size_t, std::size_t size, void* self) {
  auto& received = static_cast<ProviderExchange*>(self)->received_;
  if (received.size() >= max_part_bytes) {
    return CURL_WRITEFUNC_PAUSE;  // Without a pause, libcurl reads megabytes at once.
  }
  received.append(bytes, size);
  return size;
}

void ProviderExchange::take_header_line(std::string_view line) {
  if (head_is_whole_) {
    return;  // This line is a trailer.
  }
  const auto colon = line.find(':');
  if (line.starts_with("HTTP/")) {
    head_ = {.status = parse_number<int>(line.substr(line.find(' ') + 1, 3)).value_or(0)};
  } else if (line.empty()) {
    head_is_whole_ = head_.status >= 200;
  } else if (colon != std::string_view::npos) {
    head_.headers.push_back(
        {lowercase(line.substr(0, colon)), std::string(boost::trim_copy(line.substr(colon + 1)))});
  }
}

}  // namespace troupe::gateway
