#pragma once

#include <string>
#include <string_view>

namespace troupe::forges::gitlab {

// GitLab obeys a line of a note or a description that begins with a slash, unless it is code. This
// puts a space before each such line that is not certain to be in a code fence.
std::string without_quick_actions(std::string_view text);

}  // namespace troupe::forges::gitlab
