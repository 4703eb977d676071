#pragma once

#include <span>
#include <string>

#include "app/cli/outline.hpp"

namespace troupe::usage {

// What the last of `words` may become, as the scripts for the shells read it: a line that says
// `files`, `folders` or `words`, and then each word with a tab and its help. Of `--option=VALUE`,
// only the value is completed.
std::string completions(const Outline& program, std::span<const std::string> words);

}  // namespace troupe::usage
