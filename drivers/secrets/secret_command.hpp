#pragma once

#include <string>

#include <tl/expected.hpp>

#include "drivers/posix/child.hpp"
#include "messages/run_spec.hpp"

// These functions read secrets that a program prints, such as tokens that expire.
namespace troupe {

// The program runs outside any sandbox, with the node's environment.
Program secret_program(const SecretRef& secret);

// Returns what the program printed, without the line break. No error repeats any of that.
tl::expected<std::string, std::string> run_secret_command(const Program& program);

}  // namespace troupe
