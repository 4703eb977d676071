#pragma once

#include "drivers/forges/rest.hpp"

namespace troupe::forges::gitlab {

// Starts a discussion for each remark, and then posts the summary as a note. GitLab's own reviews
// are made of drafts, and submitting one would also publish the drafts of whoever lent the token.
ForgeResult<Done> post_review(const Rest& rest, const Subject& pull, const NewReview& review);

}  // namespace troupe::forges::gitlab
