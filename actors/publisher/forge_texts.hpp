#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "messages/publication.hpp"

// What Troupe writes on a forge, in Markdown.
namespace troupe {

// Someone else's words, which then mention nobody, close no issue, load no image and hold no HTML.
std::string defused(std::string_view text);

// The first line of all that is written for this family.
std::string mark_of(const RunId& root);

std::string status_comment(const Publication& publication, std::string_view report,
                           std::size_t max_bytes);

std::string pull_title(const Publication& publication);
std::string pull_body(const Publication& publication, std::string_view closing_words,
                      std::string_view report, std::size_t max_bytes);

}  // namespace troupe
