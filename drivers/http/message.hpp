#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace troupe::http {

// The process that opened a connection on a Unix socket, as the kernel tells it.
struct Peer {
  unsigned uid = 0;
  int pid = 0;
  std::string node;  // This names the process's node, if another node has passed the request on.
};

using Headers = std::map<std::string, std::string>;

struct Request {
  std::string method;
  std::string target;
  std::string body;
  Peer peer;        // The server fills in `peer` and `headers`.
  Headers headers;  // Names are in lower case, and a repeated header's values are joined.
};

// A Stream is the body of a response that is sent piece by piece. Any thread may use it.
class Stream {
 public:
  virtual ~Stream() = default;

  // A client that does not read what it is sent is dropped.
  virtual void send(std::string piece) = 0;
  virtual void close() = 0;
  [[nodiscard]] virtual bool is_open() const = 0;
};

struct Response {
  unsigned status = 200;
  std::string body;
  std::string content_type = "application/json";
  Headers headers;
  // If this is set, `body` is only the start, and the function gets the means to send the rest.
  std::function<void(std::shared_ptr<Stream>)> stream;
  std::shared_ptr<void> kept;  // The server keeps this until the connection ends.
};

}  // namespace troupe::http
