#pragma once

#include <span>
#include <string>

namespace troupe {

// Says of each file whether the node would accept it, and returns the exit code. Without files, it
// checks those in the outbox.
int check_action_files(const std::string& rights_file, std::span<const std::string> files);

}  // namespace troupe
