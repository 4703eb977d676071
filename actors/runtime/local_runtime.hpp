#pragma once

#include <filesystem>
#include <memory>

#include "actors/runtime.hpp"
#include "drivers/posix/host.hpp"

namespace troupe {

// Makes the runtime that starts keepers on this machine. They go on running when it is destroyed.
std::unique_ptr<Runtime> make_local_runtime(Host host, std::filesystem::path state);

}  // namespace troupe
