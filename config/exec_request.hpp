#pragma once

#include <string_view>

#include "messages/exec.hpp"

namespace troupe {

// Reads the JSON body of `POST /v1/execs`.
Result<ExecRequest> read_exec_request(std::string_view json);

// Reads the body of `POST /v1/execs/ID/resolve`.
Result<ExecDecision> read_exec_decision(std::string_view json);

// Returns the failure for a request for standard input or a terminal.
Failure no_interactive_exec();

}  // namespace troupe
