#pragma once

#include <span>
#include <string>

#include "app/cli/outline.hpp"

namespace troupe::usage {

// Returns the completions of the last word, as the shells' scripts read them: a line that says
// `files`, `folders` or `words`, and then each word with a tab and its help. In `--option=VALUE`,
// only the value is completed.
std::string completions(const Outline& program, std::span<const std::string> words);

}  // namespace troupe::usage
