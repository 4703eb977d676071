#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>

#include "drivers/http/message.hpp"
#include "messages/failure.hpp"

namespace troupe::http {

// To be called once, from any thread.
using Respond = std::function<void(Response)>;

// How many bytes of body a request may have, or the answer that it gets without being read.
using Admission = tl::expected<std::size_t, Response>;

// All three are called on the server's thread.
struct Service {
  std::function<Admission(const Request& head)> admit;
  std::function<void(Request, Respond)> handle;
  std::function<Response(unsigned status, const std::string& message)> reject;
};

// HTTP/1.1, served by a thread of its own.
class Server {
 public:
  // For the socket's owner alone, with whom it is patient. Replaces a socket that is already there.
  static Result<std::unique_ptr<Server>> listen(const std::filesystem::path& socket,
                                                Service service);

  // For anyone, so slow clients are dropped and all bodies together are bounded. A failure says
  // only what went wrong, and not where.
  static Result<std::unique_ptr<Server>> listen(const std::string& ip, std::uint16_t port,
                                                Service service);

  virtual ~Server() = default;

  [[nodiscard]] virtual int open_connections() const = 0;

  // Takes no new request, and gives those under way a moment to be answered. A `Respond` that is
  // called afterwards does nothing, for as long as this object lives.
  virtual void stop() = 0;
};

}  // namespace troupe::http
