#pragma once

#include <cstdint>

namespace troupe {

// Has the kernel refuse new processes some way above `cap`, so that a fork bomb cannot outrun the
// keeper's count. The caller must have a user namespace of its own. The kernel exempts root.
void limit_processes(std::int64_t cap);

}  // namespace troupe
