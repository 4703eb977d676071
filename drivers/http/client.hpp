#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>

#include "drivers/http/message.hpp"
#include "messages/failure.hpp"

namespace troupe::http {

constexpr std::chrono::minutes client_timeout{1};

// A server that is reached by a URL, with a bearer token.
struct Remote {
  std::string url;  // This is as `base_url` returns it.
  std::string token;
};

// Checks that a token may be sent to the URL, and drops the slashes at its end. A failure's message
// completes a sentence about the URL. It does not repeat the URL, which might hold a secret.
Result<std::string> base_url(const std::string& url);

// Sends requests to one server. Calls block, up to the timeout.
class Client {
 public:
  // Makes one kept-alive connection. Fault::unavailable means that nobody listens. After one
  // request has failed, every later one fails too.
  static Result<std::unique_ptr<Client>> connect(const std::filesystem::path& socket);
  static std::unique_ptr<Client> of(Remote remote);

  virtual ~Client() = default;

  virtual Result<Response> send(const Request& request) = 0;
};

}  // namespace troupe::http
