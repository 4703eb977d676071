#pragma once

#include "drivers/forges/field.hpp"
#include "drivers/forges/forge.hpp"

namespace troupe::forges::forgejo {

// A draft is known by the start of its title, so it becomes ready through an edit.
bool is_draft_title(const std::string& title);

tl::expected<Envelope, Rejection> open(const Headers& headers, std::string body,
                                       const std::string& secret, Instant now);

ReadEvent read(std::string_view event, std::string_view payload);

}  // namespace troupe::forges::forgejo
