#pragma once

#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace troupe {

// Returns every process below `root`, whatever its group or session.
std::vector<pid_t> descendants_of(pid_t root);

// Returns a process's pid in the pid namespace just below the caller's, if it is in one.
std::optional<pid_t> inner_pid(pid_t pid);

// Returns every living process that started with this NAME=VALUE, and every process below one.
std::vector<pid_t> processes_marked(const std::string& variable);

bool has_argument(pid_t pid, const std::string& argument);

// Kills and reaps all descendants of this process, which must be a subreaper.
void kill_descendants();

}  // namespace troupe
