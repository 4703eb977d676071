#pragma once

#include <filesystem>

#include "config/document/value.hpp"
#include "messages/run_spec.hpp"

namespace troupe::reading {

// Reads `setup` and `check`. Each key that is given replaces that of the defaults in `spec`.
void read_setup_and_check(Fields& run, const std::filesystem::path& root, RunSpec& spec);

}  // namespace troupe::reading
