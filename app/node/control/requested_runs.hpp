#pragma once

#include <string>

#include "config/config.hpp"
#include "config/run_request.hpp"
#include "messages/failure.hpp"
#include "messages/run.hpp"

// What the body of a request asks for, or why it is refused.
namespace troupe {

// run_handlers.cpp
Result<RunRequests> requested_runs(const std::string& body, const Config& config);

// A run that an agent asks for, within the operator's limits.
Result<NewRun> dispatched_run(const std::string& body, const Config& config);

// A review of changes that exist already.
Result<NewRun> review_run(const std::string& body, const Config& config);

}  // namespace troupe
