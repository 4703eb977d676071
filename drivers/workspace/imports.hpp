#pragma once

#include "drivers/workspace/paths.hpp"

// Instructions such as CLAUDE.md take in other files with @PATH, which then steer an agent too.
namespace troupe::layers {

// Imports are searched for only in this many bytes at the start of a file.
constexpr std::size_t max_importing_bytes = 4UL << 20;

bool is_markdown(const std::string& path);

// Returns the Markdown files in the folder that the text at `path` may import, and errs on the side
// of too many. Other files are left out, since a build needs package.json even if instructions
// import it.
Paths imports_in(const std::string& path, std::string_view text);

}  // namespace troupe::layers
