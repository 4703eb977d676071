#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "messages/run.hpp"

namespace troupe {

std::string local_time(Instant instant);

// The state, with the reason and the message where there are any.
std::string outcome_text(RunState state, const std::optional<Verdict>& verdict);

std::string cost_text(const Usage& usage);

// Whether changes that could have arrived did not. Those to protected paths never could.
bool is_kept_back(const Changes& changes);

// What became of the run's changes, and what the user can do about it. Empty if it made none.
std::string changes_text(const RunRecord& run);

// The hosts that the run was refused, with the line that would allow them.
std::string hosts_text(const RunRecord& run);

std::string event_text(const Event& event);
std::string runs_text(const std::vector<RunRecord>& runs);
std::string history_text(const RunHistory& history, const std::filesystem::path& state,
                         const std::optional<std::string>& report);

}  // namespace troupe
