#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Makes someone else's words safe to post: they then mention nobody, close no issue, load no image,
// hold no HTML and run no slash action. A zero-width space breaks up each word that would.
namespace troupe {

// GitLab looks for closing words in a pull request's body without regard for code, and Azure DevOps
// copies the body into the merge commit's message. In such `raw_text`, they are broken up in code
// too.
enum class PostedIn : std::uint8_t { markdown, raw_text };

std::string on_one_line(std::string_view text);

// Treats all of the text as prose, and joins its lines.
std::string defused_line(std::string_view text);

// Leaves code as it is. The result must begin a block, and must be posted whole.
std::string defused_markdown(std::string_view markdown, PostedIn place);

// Does the same, and makes a block quote of the result, which no fence or list in it can outlast.
std::string defused_quote(std::string_view markdown, PostedIn place);

}  // namespace troupe
