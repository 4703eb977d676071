#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "drivers/forges/azure/organisation.hpp"

// Each comment on a pull request is in a thread, and its id is THREAD.NUMBER.
namespace troupe::forges::azure {

// Azure has no reviews, and publishes each remark as soon as it is written. Those that a person
// writes within this time of each other count as one review.
constexpr Duration remark_gap = std::chrono::seconds(30);

// Reads what people have written in a list of threads, oldest first.
std::vector<Comment> read_threads(const Field& answer);

// Each remark stands on the line to which later pushes have moved it.
ForgeResult<std::vector<Comment>> pull_comments(const Project& project, const Subject& pull);

// These two return the comment's id.
ForgeResult<std::string> start_thread(const Project& project, const Subject& pull,
                                      const std::string& text);
ForgeResult<std::string> edit_in_thread(const Project& project, const Subject& pull,
                                        const std::string& id, const std::string& text);

// These two take the id of any comment in the thread.
ForgeResult<Done> reply_in_thread(const Project& project, const Subject& pull,
                                  const std::string& id, const std::string& text);
ForgeResult<Done> resolve_thread(const Project& project, const Subject& pull,
                                 const std::string& id);

// Starts a thread for each remark, and then one for the summary.
ForgeResult<Done> post_review(const Project& project, const Subject& pull, const NewReview& review);

}  // namespace troupe::forges::azure
