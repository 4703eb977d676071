#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <sys/types.h>

#include "messages/failure.hpp"

namespace troupe {

struct Program {
  std::vector<std::string> argv;  // The first argument is the path of the executable.
  std::vector<std::string> env;   // Each entry is NAME=VALUE.
  std::filesystem::path cwd;
};

// Returns the strings as exec takes them, with a null pointer at the end.
std::vector<char*> c_strings(const std::vector<std::string>& strings);

// Starts a child that dies with its caller. `fds` become its descriptors 0, 1, 2 and so on, and it
// inherits no other. The caller must have only one thread.
Result<pid_t> start_tied_child(const Program& program, const std::vector<int>& fds);

// Works like start_tied_child, but the child lives on if its caller dies.
Result<pid_t> start_loose_child(const Program& program, const std::vector<int>& fds);

// Starts a process in a session of its own, which outlives its caller. `fds` is as above. Its cost
// does not grow with the caller's memory.
Result<pid_t> start_independent(const Program& program, const std::vector<int>& fds);

std::vector<std::string> own_environment();

// add_to_environment sets each NUL-terminated NAME=VALUE of a list. The caller must have only one
// thread.
enum class IfSet : std::uint8_t { keep, replace };
void add_to_environment(const std::string& list, IfSet if_set);

}  // namespace troupe
