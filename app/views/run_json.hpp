#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/views/view.hpp"
#include "messages/run.hpp"

namespace troupe {

View run_view(const RunRecord& run, const std::filesystem::path& state);
View runs_view(const std::vector<RunRecord>& runs, const std::filesystem::path& state);

// The record with its report and its timeline.
View history_view(const RunHistory& history, const std::filesystem::path& state,
                  const std::optional<std::string>& report);

View usage_view(const Usage& usage);
View changes_view(const Changes& changes);

// What the last attempt left as its report, up to 1 MiB.
std::optional<std::string> read_report(const RunRecord& run, const std::filesystem::path& state);

}  // namespace troupe
