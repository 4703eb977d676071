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
  std::chrono::seconds timeout{30};
  std::size_t max_answer_mib = 32;
};

struct WebResponse {
  int status = 0;
  std::map<std::string, std::string> headers;  // The names are in lower case.
  std::string body;
  std::optional<Duration> retry_after;
};

// Blocks until the answer or the timeout, and follows no redirect. Any answer is a
// response. A failure never repeats the URL, which may be a secret: Fault::invalid if it is no URL,
// Fault::conflict if the answer is too large.
Result<WebResponse> fetch(const WebRequest& request);

}  // namespace troupe::http
