#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "drivers/forges/forge.hpp"
#include "messages/publication.hpp"

// What Troupe writes in a pull request and in a commit.
namespace troupe {

// Returns the first line of all that is written for this family.
std::string mark_of(const RunId& root);

std::string pull_title(const Publication& publication);

std::string pull_body(const Publication& publication, std::string_view report,
                      const forges::Driver& forge);

// Returns the message for a commit of what the job left uncommitted.
std::string commit_message(const Publication& publication);

// Returns a paragraph for a run that was stopped before it was done, and otherwise nothing.
std::string how_to_continue(const Publication& publication);

}  // namespace troupe
