#pragma once

#include <filesystem>
#include <memory>

#include "drivers/http/message.hpp"
#include "messages/failure.hpp"

namespace troupe::http {

// One kept-alive connection to a Unix socket. Calls block, up to a deadline.
class Client {
 public:
  // Fault::unavailable means that nobody listens.
  static Result<std::unique_ptr<Client>> connect(const std::filesystem::path& socket);

  virtual ~Client() = default;

  // After one request has failed, every later one fails too.
  virtual Result<Response> send(const Request& request) = 0;
};

}  // namespace troupe::http
