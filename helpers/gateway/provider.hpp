#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <curl/curl.h>

#include "helpers/gateway/rules/endpoint.hpp"
#include "messages/time.hpp"

namespace troupe::gateway {

struct CurlDeleter {
  void operator()(curl_slist* list) const { curl_slist_free_all(list); }
  void operator()(CURL* transfer) const { curl_easy_cleanup(transfer); }
};

struct CurlMultiDeleter {
  void operator()(CURLM* connection) const { curl_multi_cleanup(connection); }
};

// This pool keeps connections to the provider open between calls, so that few calls pay for a TLS
// handshake.
class ConnectionPool {
 public:
  using Connection = std::unique_ptr<CURLM, CurlMultiDeleter>;

  Connection take();
  void give_back(Connection connection);

 private:
  std::mutex mutex_;
  std::vector<Connection> idle_;
};

// A ProviderExchange is one request to the provider. Its reply is read only as fast as it is asked
// for.
class ProviderExchange {
 public:
  // `body` must outlive the exchange. Waiting ends early once `cancel_fd` is readable.
  ProviderExchange(ConnectionPool& pool, const Route& route, std::string_view body, int cancel_fd);
  ProviderExchange(const ProviderExchange&) = delete;
  ProviderExchange& operator=(const ProviderExchange&) = delete;
  ~ProviderExchange();

  std::optional<ReplyHead> read_head();

  // Waits up to `timeout` until read_part() would return at once, and returns whether it would.
  bool await_part(Duration timeout);

  // Returns the next bytes of the body, or an empty string once there will be no more.
  std::string read_part();

  [[nodiscard]] bool was_cancelled() const { return cancelled_; }
  [[nodiscard]] bool ended_well() const { return result_ == CURLE_OK; }
  [[nodiscard]] bool distrusts_certificate() const;
  [[nodiscard]] std::string failure() const;

 private:
  static std::size_t on_header(char* bytes, std::size_t, std::size_t size, void* self);
  static std::size_t on_body(char* bytes, std::size_t, std::size_t size, void* self);

  void set_request(const Route& route, std::string_view body);
  void take_header_line(std::string_view line);
  void run_until(const auto& is_ready, Duration longest_poll = std::chrono::minutes(1));

  ConnectionPool& pool_;
  ConnectionPool::Connection connection_;
  std::unique_ptr<curl_slist, CurlDeleter> headers_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::unique_ptr<CURL, CurlDeleter> transfer_{curl_easy_init()};
  int cancel_fd_;
  ReplyHead head_;
  bool head_is_whole_ = false;
  std::string received_;
  std::optional<CURLcode> result_;
  bool cancelled_ = false;
};

}  // namespace troupe::gateway
