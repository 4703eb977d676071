#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/api/view.hpp"
#include "messages/rule_requests.hpp"
#include "messages/run.hpp"

// A run's record as the API and `--json` give it. `state` is the state folder, from which the
// attempts' folders follow.
namespace troupe {

// The answer to GET /v1/runs/ID.
struct RunDetails : RunHistory {
  std::optional<std::string> report;
  std::filesystem::path state;  // In a cluster, that of the node which answered.
};

View run_view(const RunRecord& run, const std::filesystem::path& state);
View runs_view(const std::vector<RunRecord>& runs, const std::filesystem::path& state);
View history_view(const RunHistory& history, const std::filesystem::path& state,
                  const std::optional<std::string>& report);
// Returns `{runs, skipped}`, in which each run's record also has `replayed`.
View started_view(const StartedRuns& started, const std::filesystem::path& state);
View usage_view(const Usage& usage);
View changes_view(const Changes& changes);

Usage read_usage(const View& view);
RunRecord read_run(const View& view);
std::vector<RunRecord> read_runs(const View& view);
std::vector<SkippedRepository> read_skipped(const View& started);
RunDetails read_run_details(const View& view);

// Reads the report that the run's last attempt left, up to 1 MiB.
std::optional<std::string> read_report(const RunRecord& run, const std::filesystem::path& state);

}  // namespace troupe
