#pragma once

#include "drivers/workspace/paths.hpp"

// Instructions such as CLAUDE.md take in other files with @PATH, which then steer an agent too.
namespace troupe::layers {

// No more of a file is looked at.
constexpr std::size_t max_importing_bytes = 4UL << 20;

bool is_markdown(const std::string& path);

// The Markdown files in the folder that the text at `path` may import. It errs on the side of more.
// Other files are left out, since package.json is there to be built with, whoever imports it.
Paths imports_in(const std::string& path, std::string_view text);

}  // namespace troupe::layers
