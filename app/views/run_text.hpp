#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "messages/run.hpp"

namespace troupe {

// The state, with the reason and the message where there are any.
std::string outcome_text(RunState state, const std::optional<Verdict>& verdict);

std::string event_text(const Event& event);
std::string runs_text(const std::vector<RunRecord>& runs);
std::string history_text(const RunHistory& history, const std::filesystem::path& state);

}  // namespace troupe
