#pragma once

#include <string>
#include <vector>

#include "drivers/forges/rest.hpp"

// GitLab calls a comment a note, and a conversation a discussion.
namespace troupe::forges::gitlab {

// Tells whether a person wrote the note for all who can see its item.
bool is_shown(const Field& note);
Comment read_comment(const Field& note);

// Leaves out GitLab's own notes and internal ones. Of a confidential issue it returns only
// Troupe's.
ForgeResult<std::vector<Comment>> read_thread(const Rest& rest, const Subject& subject);

// Makes the event of a note on a merge request that of the review which the note came with, if any.
// The error is transient while more notes of that review may follow.
ForgeResult<ForgeEvent> with_review(const Rest& rest, ForgeEvent event);

// These two return the note's id.
ForgeResult<std::string> post_note(const Rest& rest, const Subject& subject,
                                   const std::string& text);
ForgeResult<std::string> rewrite_note(const Rest& rest, const Subject& subject,
                                      const std::string& id, const std::string& text);

ForgeResult<Done> post_reply(const Rest& rest, const Subject& pull, const Comment& remark,
                             const std::string& text);
ForgeResult<bool> resolve_discussion(const Rest& rest, const Subject& pull, const Comment& remark);

}  // namespace troupe::forges::gitlab
