#pragma once

#include <string>

namespace troupe::http {

struct Request {
  std::string method;
  std::string target;
  std::string body;
};

// The body is JSON.
struct Response {
  unsigned status = 200;
  std::string body;
};

}  // namespace troupe::http
