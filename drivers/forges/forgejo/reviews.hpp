#pragma once

#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

// Gitea has no threads as such: the remarks on one line of one file are a conversation.
namespace troupe::forges::forgejo {

// Returns a client for the lists that send no links. Their path must end in `page=1`.
Rest paged_by_number(Rest rest);

ForgeResult<std::vector<Review>> list_reviews(const Rest& rest, const Subject& pull);
ForgeResult<std::vector<Comment>> list_remarks(const Rest& rest, const Subject& pull);

ForgeResult<Done> post_review(const Rest& rest, const Subject& pull, const NewReview& review);
ForgeResult<Done> post_reply(const Rest& rest, const Subject& pull, const Comment& remark,
                             const std::string& text);
ForgeResult<bool> resolve_remark(const Rest& rest, const Subject& pull, const Comment& remark);

}  // namespace troupe::forges::forgejo
