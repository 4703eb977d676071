#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/publisher/defusing.hpp"

// These functions put other people's text into Troupe's posts, within a bound and without effect.
namespace troupe {

// Returns at most this many bytes of the text, and never half a character.
std::string_view start_of(std::string_view text, std::size_t bytes);

std::string quotation(std::string_view report, std::size_t room, PostedIn place);
std::string shortened(std::string text, std::size_t bytes);

// Returns a line that begins with Troupe's words and goes on with someone else's.
std::string line_of(std::string_view start, std::string_view text, PostedIn place);

// Shows a name as code, so that it can be copied. A byte that cannot be shown is escaped.
std::string as_code(std::string_view name);

// Nothing inside a fence is acted on, and no line of the text can end this one.
std::string fenced(const std::string& text, std::string_view language);

// Returns a job's Markdown as it may be posted, within that many bytes.
std::string prose(std::string_view markdown, std::size_t room);

// Both lists are empty, with no heading, if there is no item. They count the `unlisted` items
// among those that they leave out.
std::string list_of(std::string_view heading, const std::vector<std::string>& items, PostedIn place,
                    std::size_t unlisted = 0);
std::string list_of_names(std::string_view heading, std::vector<std::string> names, PostedIn place,
                          std::size_t unlisted = 0);

}  // namespace troupe
