#pragma once

#include "drivers/workspace/records.hpp"

// A job's files do not tell whether it replaced one of the user's uncommitted lines, or whether git
// took that line away first. So git keeps a log of the commands that the job runs.
namespace troupe::layers {

// Adds the variables that turn the log on, where there is a user whose work needs it.
Result<Done> start_git_trace(const Origin& origin, std::map<std::string, std::string>& env);

// True too if the log is missing, or if git has run without it.
bool git_may_have_overwritten_files(const Origin& origin);

// For a log in the brief form of git's "normal" Trace2 format.
bool shows_overwriting_command(std::string_view log);

}  // namespace troupe::layers
