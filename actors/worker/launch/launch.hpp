#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "drivers/agents/launch_context.hpp"

namespace troupe {

// These two make the free checks. They neither write nor start anything.
Checked<LaunchContext> check_launch(const Assignment& job, const Config& config, const Host& host);
Checked<WorkerCommand> worker_command(const LaunchContext& context);

std::string prompt_text(const RunSpec& spec, const std::optional<Flow>& flow,
                        const std::optional<std::filesystem::path>& forge_event);

AttemptFiles plan_attempt_files(const LaunchContext& context);

Result<Done> write_attempt_files(const AttemptFiles& attempt_files);

// Call this after `write_attempt_files`. A root takes its snapshot, and a later run gets its
// family's work.
Result<Done> write_family_files(const LaunchContext& context);

// Removes what an attempt that has ended holds only for a family that will not need it.
void drop_family_files(const Assignment& job, const Evidence& evidence,
                       const std::filesystem::path& state);

}  // namespace troupe
