#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// A diff only names a file that is larger.
constexpr std::int64_t max_shown = 32L << 20;

// As git writes a path.
std::string spelled(const std::string& path);

// As a unified diff, with the withheld ones last.
Result<Done> write_changes(const LayerFolder& layer, const Findings& findings, int fd);

}  // namespace troupe::layers
