#pragma once

#include <string>
#include <string_view>

// Text on its way to and from Azure DevOps.
namespace troupe::forges::azure {

// Work items lose HTML comments, so the mark becomes a link definition, which Markdown hides too.
// Nobody is mentioned.
std::string to_azure(std::string_view markdown);

// Gives the mark back.
std::string from_azure(std::string markdown);

// For a work item's comments, which may be HTML or Markdown, as a webhook does not say. Lines,
// quotes and code are kept, and so is whatever is no known tag.
std::string html_to_markdown(std::string_view html);

}  // namespace troupe::forges::azure
