#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "drivers/http/message.hpp"
#include "messages/failure.hpp"

namespace troupe::http {

// To be called once, from any thread.
using Respond = std::function<void(Response)>;

struct Service {
  std::function<void(const Request&, Respond)> handle;
  std::function<Response(unsigned status, const std::string& message)> reject;
};

// HTTP/1.1 on a Unix socket for its owner alone, served by a thread of its own.
class Server {
 public:
  // Replaces a socket that is already there.
  static Result<std::unique_ptr<Server>> listen(const std::filesystem::path& socket,
                                                Service service);

  virtual ~Server() = default;

  [[nodiscard]] virtual int open_connections() const = 0;

  // Takes no new request, and gives those under way a moment to be answered. A `Respond` that is
  // called afterwards does nothing, for as long as this object lives.
  virtual void stop() = 0;
};

}  // namespace troupe::http
