#pragma once

#include <string>
#include <string_view>

// These functions convert text on its way to and from Azure DevOps.
namespace troupe::forges::azure {

// Work items lose HTML comments, so the mark becomes a link definition, which Markdown hides too.
// Mentions are broken up, so that nobody is notified.
std::string to_azure(std::string_view markdown);

// Turns the link definition back into Troupe's mark.
std::string from_azure(std::string markdown);

// Converts a work item's comment, which may be HTML or Markdown, since a webhook does not say
// which. Lines, quotes, code and images are kept, and so is whatever is no known tag.
std::string html_to_markdown(std::string_view html);

}  // namespace troupe::forges::azure
