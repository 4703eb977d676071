#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "drivers/forges/forge.hpp"
#include "messages/publication.hpp"

// What Troupe writes on a forge, in Markdown.
namespace troupe {

// The first line of all that is written for this family.
std::string mark_of(const RunId& root);

std::string status_comment(const Publication& publication, std::string_view report,
                           std::size_t max_bytes);

std::string pull_title(const Publication& publication);

// `closing_words` are left out if any change was withheld, since the issue is then not done.
std::string pull_body(const Publication& publication, std::string_view closing_words,
                      std::string_view report, const forges::Driver& forge);

}  // namespace troupe
