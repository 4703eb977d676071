#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "messages/failure.hpp"
#include "messages/time.hpp"

namespace troupe::http {

struct WebRequest {
  std::string method = "GET";
  std::string url;
  std::map<std::string, std::string> headers;
  std::string body;
};

struct WebResponse {
  int status = 0;
  std::map<std::string, std::string> headers;  // The names are in lower case.
  std::string body;
  std::optional<Duration> retry_after;
};

// Blocks for up to 30 seconds, takes up to 32 MiB, and follows no redirect. Any answer is a
// response. A failure never repeats the URL, which may be a secret: Fault::invalid if it is no URL,
// Fault::conflict if the answer is too large.
Result<WebResponse> fetch(const WebRequest& request);

}  // namespace troupe::http
