#pragma once

#include "drivers/posix/capture.hpp"
#include "drivers/workspace/records.hpp"

namespace troupe::layers {

constexpr Duration git_patience = std::chrono::minutes(5);

// The repository whose .git is in this very folder. git is not asked, since it would also take a
// folder that a job has dressed up as a bare repository.
std::optional<Repository> repository_at(const fs::path& top);

// A command for the user's own repository, which runs no hook and reaches no remote. Callers keep
// to commands that run no filter, since a filter may be a script that a job wrote.
Program git_command(const fs::path& git, const Repository& repository,
                    const std::vector<std::string>& arguments);

// Exit code 1 is how git says "none", so it is no failure.
Result<std::string> output_of(const Program& program, std::string_view input = {});

bool is_object_id(const std::string& text);

// A line for an ignore file, for this path from the file's folder.
std::string ignore_rule_for(const std::string& path);

}  // namespace troupe::layers
