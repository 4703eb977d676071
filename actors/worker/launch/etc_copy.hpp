#pragma once

#include <filesystem>

#include "drivers/sandbox/layout.hpp"

namespace troupe {

// bubblewrap spends half of its time on the many small mounts in /etc. This replaces them with one
// mount of a copy, which it keeps under `copies` and brings up to date at most a second late. The
// layout stays as it is if a copy would not do, or cannot be made.
void merge_mounts_in_etc(SandboxLayout& layout, const std::filesystem::path& copies);

}  // namespace troupe
