#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/config.hpp"
#include "config/problem.hpp"
#include "messages/run_spec.hpp"

namespace troupe {

// A run that a client asks for.
struct RunRequest {
  RunSpec spec;
  std::optional<std::string> key;      // Makes asking twice harmless.
  std::optional<std::string> trigger;  // The cron rule that `spec` was taken from.
  std::optional<RepositoryChoice> repositories;
};

// Tells whether the forge must be asked first, about a glob or about a rule's pull requests.
bool needs_survey(const RunRequest& request);

struct RunRequests {
  std::vector<RunRequest> runs;
  bool is_list = false;  // The answer is an array, whatever the number of runs.
};

// Reads the JSON body of `POST /v1/runs`: one object, or an array of them.
Loaded<RunRequests> read_run_requests(std::string_view json, const Config& config);

struct ContinueRequest {
  std::string task;
  SpendingLimits limits;
};

// These two read the bodies of `POST /v1/runs/ID/continue` and `POST /v1/runs/ID/say`.
Loaded<ContinueRequest> read_continue_request(std::string_view json, const Budgets& budgets);
Loaded<std::string> read_say_request(std::string_view json);

// Reads the body of `POST /v1/resume`, and returns the cron rule that it names, if it names one.
Loaded<std::optional<std::string>> read_resume_request(std::string_view json, const Config& config);

}  // namespace troupe
