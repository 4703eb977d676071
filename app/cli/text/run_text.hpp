#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/api/run_json.hpp"
#include "messages/run.hpp"

namespace troupe {

std::string local_time(Instant instant);
std::string time_text(Instant instant, bool as_age);
std::string took_text(const RunRecord& run);

// Returns the state, with the reason and the message if there are any.
std::string outcome_text(RunState state, const std::optional<Verdict>& verdict);

std::string cost_text(const Usage& usage);

// Says what became of the run's changes, and what the user can do. It is empty if there were none.
std::string changes_text(const RunRecord& run);

// Lists the hosts that the run was refused, as the setting that would allow them.
std::string hosts_text(const RunRecord& run);

std::string event_text(const Event& event);
std::string history_text(const RunDetails& history, std::optional<int> width);

// Says how long a run and its family took, and what they cost. It is empty until the run has ended.
std::string spent_text(const RunHistory& history);

// Shows a run's question, and says how to go on with a run that has asked or was stopped.
std::string continuation_text(const RunRecord& run);

}  // namespace troupe
