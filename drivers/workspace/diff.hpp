#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// A diff names a file larger than this, but does not show its contents.
constexpr std::int64_t max_shown = 32L << 20;

// Quotes a path as git does.
std::string quoted_path(const std::string& path);

// Writes the changes as a unified diff, with the withheld ones last.
Result<Done> write_changes(const LayerFolder& layer, const Findings& findings, int fd);

}  // namespace troupe::layers
