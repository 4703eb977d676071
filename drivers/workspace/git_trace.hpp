#pragma once

#include "drivers/workspace/records.hpp"

// A job's files do not tell whether it replaced one of the user's uncommitted lines, or whether git
// took that line away first. So git keeps a log of the commands that the job runs.
namespace troupe::layers {

// Adds the variables that turn the log on, where there is a user whose work needs it.
Result<Done> start_git_trace(const Origin& origin, std::map<std::string, std::string>& env);

// Overwrites describes the files that a job's git commands may have overwritten or deleted.
struct Overwrites {
  bool all = false;
  Paths names;  // These are the last components of the paths that commands were given.

  [[nodiscard]] bool may_cover(const std::string& path) const;
};

// Reads the job's log. Every file counts as overwritten if the log is missing, or if git has run
// without it.
Overwrites find_overwrites(const Origin& origin, bool left_a_stash);

// Parses a log in the brief form of git's "normal" Trace2 format. Commands count only in
// `work_trees`.
Overwrites overwrites_in(std::string_view log, const Paths& work_trees, bool left_a_stash);

}  // namespace troupe::layers
