#pragma once

#include <string>

#include "config/config.hpp"
#include "config/run_request.hpp"
#include "messages/failure.hpp"
#include "messages/run.hpp"

// These functions read the body of a request into runs, or say why it is refused.
namespace troupe {

Result<RunRequests> requested_runs(const std::string& body, const Config& config);

// Reads a run that an agent asks for, and checks it against the operator's limits.
Result<NewRun> dispatched_run(const std::string& body, const Config& config);

// Reads a request to review changes that exist already.
Result<NewRun> review_run(const std::string& body, const Config& config);

}  // namespace troupe
