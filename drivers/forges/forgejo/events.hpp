#pragma once

#include "drivers/forges/field.hpp"
#include "drivers/forges/forge.hpp"

namespace troupe::forges::forgejo {

tl::expected<Envelope, Rejection> open(const Headers& headers, std::string body,
                                       const std::string& secret, Instant now);

ReadEvent read(std::string_view event, std::string_view payload);

}  // namespace troupe::forges::forgejo
