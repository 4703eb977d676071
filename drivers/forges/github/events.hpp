#pragma once

#include "drivers/forges/github/dialect.hpp"

namespace troupe::forges::github {

tl::expected<Envelope, Rejection> open(const Headers& headers, std::string body,
                                       const std::string& secret, Instant now);

ReadEvent read(std::string_view event, std::string_view payload);

// Returns the address under which git finds the repositories of this API.
std::string git_root(const std::string& api_root);

}  // namespace troupe::forges::github
