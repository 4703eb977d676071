#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/forge.hpp"

// Some forges do not tell which remarks were submitted together. There, a burst stands for a
// review: the comments that one person has made, each within `gap` of the last. What Troupe writes
// with a person's token is never in that person's burst. Each thread below is oldest first.
namespace troupe::forges {

// Sets each remark's `place.review` to the id of its burst's last comment. A burst that grows after
// it has started a run so gets a new id, and the new request is not dropped as a duplicate.
std::vector<Comment> with_bursts_as_reviews(std::vector<Comment> thread, Duration gap);

// Returns the burst that has this comment, if there is a remark in it. The comments without a place
// are the review's body, and `submitted_at` is the time of the last comment.
std::optional<Review> burst_around(const std::vector<Comment>& thread,
                                   const std::string& comment_id, Duration gap);

// Tells whether more comments may still join the burst, so that a run had better wait for them.
bool may_grow(const Review& burst, Instant now, Duration gap);

}  // namespace troupe::forges
