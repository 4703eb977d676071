#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>

#include "drivers/http/message.hpp"
#include "messages/failure.hpp"

namespace troupe::http {

// This must be called once, and may be called from any thread.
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
  // Listens on a Unix socket that only its owner may use, with generous timeouts. Replaces any
  // socket that is already there.
  static Result<std::unique_ptr<Server>> listen(const std::filesystem::path& socket,
                                                Service service);

  // Listens on a public port, so slow clients are dropped and the total size of bodies is bounded.
  // A failure's message does not name the address.
  static Result<std::unique_ptr<Server>> listen(const std::string& ip, std::uint16_t port,
                                                Service service);

  virtual ~Server() = default;

  [[nodiscard]] virtual int open_connections() const = 0;

  // Returns the TCP port, which the system has chosen if 0 was asked for.
  [[nodiscard]] virtual std::uint16_t port() const = 0;

  // Takes no new request, and gives those under way a moment to be answered. A `Respond` that is
  // called afterwards does nothing, also once this object is gone.
  virtual void stop() = 0;
};

}  // namespace troupe::http
