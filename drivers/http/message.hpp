#pragma once

#include <string>

namespace troupe::http {

// The process that opened a connection, as the kernel tells it.
struct Peer {
  unsigned uid = 0;
  int pid = 0;
};

struct Request {
  std::string method;
  std::string target;
  std::string body;
  Peer peer;  // Filled in by the server.
};

// The body is JSON.
struct Response {
  unsigned status = 200;
  std::string body;
};

}  // namespace troupe::http
