#pragma once

#include <functional>

#include <sys/types.h>

#include "config/config.hpp"
#include "drivers/runtime/host.hpp"
#include "messages/run.hpp"
#include "messages/sighting.hpp"

namespace troupe {

// Runtime::attend, as a blocking call. `reap` gets the pid of a keeper that it starts.
Result<Sighting> attend_attempt(const Assignment& job, const Config& config, const Host& host,
                                const std::function<void(pid_t)>& reap);

}  // namespace troupe
