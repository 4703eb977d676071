#pragma once

#include <filesystem>
#include <memory>

#include "actors/runtime.hpp"
#include "drivers/posix/host.hpp"

namespace troupe {

// Keepers on this machine. Destroying it leaves them running.
std::unique_ptr<Runtime> make_local_runtime(Host host, std::filesystem::path state);

}  // namespace troupe
