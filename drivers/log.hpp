#pragma once

#include <optional>

#include "config/monitoring.hpp"
#include "messages/run.hpp"

// The node logs to standard error, one line for each call of spdlog. A message about a run starts
// with "run=ID ", which in JSON becomes the key `run`.
namespace troupe {

// A format that is given here overrides the config's.
void start_log(std::optional<LogFormat> forced);
void configure_log(LogFormat format);

// This function is safe to call in a signal handler.
LogFormat log_format();

void log_event(const Event& event);

}  // namespace troupe
