#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "drivers/forges/forge.hpp"
#include "drivers/git/diff_lines.hpp"
#include "messages/actions.hpp"
#include "messages/loop.hpp"

namespace troupe {

// Turns a job's review into the one to post. A remark outside the diff goes into the summary, and
// one that is still open among `posted` is left out. The result has no commits yet.
forges::NewReview plan_review(const ReviewAction& review, const std::string& mark,
                              const DiffLines& diff, const std::vector<Comment>& posted,
                              const forges::Driver& forge);

// Returns those of the Loop's findings that have a line, as a review.
ReviewAction review_from(const LoopRecord& loop);

}  // namespace troupe
