#pragma once

#include <map>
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

struct Response {
  unsigned status = 200;
  std::string body;
  std::string content_type = "application/json";
  Headers headers;
};

}  // namespace troupe::http
