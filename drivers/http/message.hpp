#pragma once

#include <map>
#include <string>

namespace troupe::http {

// The process that opened a connection on a Unix socket, as the kernel tells it.
struct Peer {
  unsigned uid = 0;
  int pid = 0;
  std::string node;  // Where that process is, if another node has passed its request on.
};

using Headers = std::map<std::string, std::string>;

struct Request {
  std::string method;
  std::string target;
  std::string body;
  Peer peer;        // These two are filled in by the server.
  Headers headers;  // By their names in lower case. The values of a repeated one are joined.
};

struct Response {
  unsigned status = 200;
  std::string body;
  std::string content_type = "application/json";
  Headers headers;
};

}  // namespace troupe::http
