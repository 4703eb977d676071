#pragma once

#include <string>
#include <vector>

#include <sys/types.h>

namespace troupe {

// Every process below `root`, whatever its group or session.
std::vector<pid_t> descendants_of(pid_t root);

// Every living process that started with this NAME=VALUE, and every process below one.
std::vector<pid_t> processes_marked(const std::string& variable);

}  // namespace troupe
