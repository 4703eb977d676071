#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <tl/expected.hpp>

namespace troupe::gateway {

struct Header {
  std::string name;  // The name is in lower case.
  std::string value;

  friend bool operator==(const Header&, const Header&) = default;
};

using Headers = std::vector<Header>;

struct RequestHead {
  std::string method;
  std::string target;
  Headers headers;
};

struct ReplyHead {
  int status = 0;
  Headers headers;
};

// A Rejection is an error that the gateway itself answers with.
struct Rejection {
  int status = 0;
  std::string message;
};

template <class T>
using Checked = tl::expected<T, Rejection>;

tl::unexpected<Rejection> reject(int status, std::string message);

// Returns the value of the first header of this name, or an empty string.
std::string_view value_of(const Headers& headers, std::string_view name);

// Whether a header is about one connection, and so is not to be passed on.
bool is_hop_by_hop(std::string_view name);

// Formats a head as it is sent, with the blank line that ends it.
std::string format_head(std::string_view first_line, const Headers& headers);

}  // namespace troupe::gateway
