#pragma once

#include <cstddef>
#include <string>

#include "drivers/forges/rest.hpp"

// On GitHub each remark belongs to a review. A reply or a single remark gets one without a text.
namespace troupe::forges::github {

constexpr std::size_t max_body_bytes = 65'536;

// Makes the event of a review and the events of its remarks tell the same.
ForgeResult<ForgeEvent> complete_review(const Rest& rest, ForgeEvent event);

ForgeResult<Done> post_review(const Rest& rest, const Subject& pull, const NewReview& review);
ForgeResult<Done> post_reply(const Rest& rest, const Subject& pull, const Comment& remark,
                             const std::string& text);

}  // namespace troupe::forges::github
