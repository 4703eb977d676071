#pragma once

#include <string>
#include <vector>

#include "messages/run_spec.hpp"

// A command may print another secret each time, yet what a job was given has to be recognised in
// its work, also by a later node. So those values are kept in shared memory, which is on no disk
// and in no sandbox.
namespace troupe {

// Returns false if the value cannot be kept, and must therefore not be given to a job.
bool remember_granted(const SecretRef& command, const std::string& value);

// Returns the latest values of this command that jobs were given since the machine started.
std::vector<std::string> granted_values(const SecretRef& command);

}  // namespace troupe
