#pragma once

#include "app/cli/commands.hpp"

// The commands that take a user to a first run.
namespace troupe::cli {

// Writes a config and an example flow for the agent and the key that it finds.
Outcome init(const Invocation& call);

// Checks the config and the machine, and gives the fix for each fault.
Outcome doctor(const Invocation& call);

}  // namespace troupe::cli
