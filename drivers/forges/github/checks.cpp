#include "drivers/forges/github/checks.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/github/dialect_api.hpp"

namespace troupe::forges::github {
namespace {

using Checks = std::vector<CiCheck>;

// A log's id is one of these prefixes, and a number.
constexpr std::string_view job_log_prefix = "job:";
constexpr std::string_view report_prefix = "report:";

constexpr std::size_t max_description_bytes = 500;

// A workflow that answers a comment, an issue or another workflow is filed under the head of the
// default branch, though it does not test that commit. Strangers can start such a workflow.
constexpr auto testing_events =
    std::to_array<std::string_view>({"push", "pull_request", "pull_request_target", "merge_group",
                                     "schedule", "workflow_dispatch"});

struct WorkflowRun {
  std::int64_t id = 0;
  CiCheck check;
};

// Workflow runs, jobs and check runs all tell their state in this way.
CiState read_ci_state(const Field& run) {
  if (run["status"].text_or_empty() != "completed") {
    return CiState::pending;
  }
  const auto end = run["conclusion"].text_or_empty();
  return end == "failure" || end == "timed_out" || end == "startup_failure" ? CiState::failed
                                                                            : CiState::passed;
}

std::optional<Instant> read_end(const Field& run, std::string_view key) {
  return read_ci_state(run) == CiState::pending ? std::nullopt
                                                : parse_time(run[key].text_or_empty());
}

// Each page of these lists is an object, which has the entries under `key`.
ForgeResult<void> each_entry(const Rest& rest, std::string path, std::string_view key,
                             const std::function<void(const Field&)>& visit) {
  return rest.each_page(std::move(path), [&](const Field& page) {
    std::ranges::for_each(page[key].list(), visit);
    return true;
  });
}

// A workflow may run several times for one commit, as when its pull request is reopened.
ForgeResult<std::vector<WorkflowRun>> latest_runs(const Rest& rest, const RepositoryRef& repository,
                                                  const std::string& commit) {
  std::map<std::pair<std::int64_t, std::string>, WorkflowRun> latest;
  const auto keep = [&](const Field& run) {
    const auto event = run["event"].text();
    if (std::ranges::count(testing_events, event) == 0) {
      return;
    }
    auto& known = latest[{run["workflow_id"].number(), event}];
    if (const auto id = run["id"].number(); id > known.id) {
      const auto name = run["name"].text_or_empty();
      known = {id,
               {name.empty() ? run["path"].text_or_empty() : name, read_ci_state(run),
                run["conclusion"].text_or_empty(), run["html_url"].text_or_empty(), "",
                read_end(run, "updated_at")}};
    }
  };
  const auto path = fmt::format("{}/actions/runs?per_page=100&head_sha={}", path_of(repository),
                                url_encoded(commit));
  return each_entry(rest, path, "workflow_runs", keep).map([&] {
    std::vector<WorkflowRun> runs;
    runs.reserve(latest.size());
    for (auto& entry : latest) {
      runs.push_back(std::move(entry.second));
    }
    return runs;
  });
}

std::string describe_job(const Field& job) {
  for (const auto& step : job["steps"].items()) {
    if (read_ci_state(step) == CiState::failed) {
      return fmt::format("The step \"{}\" failed.", step["name"].text_or_empty());
    }
  }
  return job["conclusion"].text_or_empty();
}

// A workflow whose file is invalid fails without a job, and then stands for itself.
ForgeResult<Checks> jobs_of_failed_run(const Rest& rest, const RepositoryRef& repository,
                                       const WorkflowRun& run) {
  Checks jobs;
  const auto add = [&](const Field& job) {
    jobs.push_back({fmt::format("{} / {}", run.check.name, job["name"].text()), read_ci_state(job),
                    describe_job(job), job["html_url"].text_or_empty(),
                    fmt::format("{}{}", job_log_prefix, job["id"].number()), run.check.ended_at});
  };
  const auto path = fmt::format("{}/actions/runs/{}/jobs?per_page=100&filter=latest",
                                path_of(repository), run.id);
  return each_entry(rest, path, "jobs", add).map([&] {
    if (std::ranges::count(jobs, CiState::failed, &CiCheck::state) == 0) {
      jobs.push_back(run.check);
    }
    return std::move(jobs);
  });
}

// Only the run tells whether more jobs will come, and whether a failed job was allowed to fail.
ForgeResult<Checks> list_actions(const Rest& rest, const RepositoryRef& repository,
                                 const std::string& commit) {
  const auto runs = latest_runs(rest, repository, commit);
  if (!runs) {
    return failure_of(runs);
  }
  Checks checks;
  for (const auto& run : *runs) {
    auto jobs = run.check.state == CiState::failed ? jobs_of_failed_run(rest, repository, run)
                                                   : Checks{run.check};
    if (!jobs) {
      return jobs;
    }
    std::ranges::move(*jobs, std::back_inserter(checks));
  }
  return checks;
}

// Each job of Actions is a check run too. That is of use only if Actions could not be read.
ForgeResult<Checks> list_check_runs(const Rest& rest, const RepositoryRef& repository,
                                    const std::string& commit, bool knows_actions) {
  Checks checks;
  const auto add = [&](const Field& run) {
    if (knows_actions && run["app"]["slug"].text_or_empty() == "github-actions") {
      return;
    }
    const auto output = run["output"];
    const bool has_report = output["summary"] || output["text"];
    checks.push_back({run["name"].text(), read_ci_state(run),
                      cut_to(output["title"].text_or_empty(), max_description_bytes),
                      run["html_url"].text_or_empty(),
                      has_report ? fmt::format("{}{}", report_prefix, run["id"].number()) : "",
                      read_end(run, "completed_at")});
  };
  const auto path = fmt::format("{}/commits/{}/check-runs?per_page=100&filter=latest",
                                path_of(repository), url_encoded(commit));
  return each_entry(rest, path, "check_runs", add).map([&] { return std::move(checks); });
}

// This list has only the latest status of each name. Its own `state` is pending when it is empty.
ForgeResult<Checks> list_statuses(const Rest& rest, const RepositoryRef& repository,
                                  const std::string& commit) {
  Checks checks;
  const auto add = [&](const Field& status) { checks.push_back(read_status(status, "state")); };
  const auto path =
      fmt::format("{}/commits/{}/status?per_page=100", path_of(repository), url_encoded(commit));
  return each_entry(rest, path, "statuses", add).map([&] { return std::move(checks); });
}

// A server on which Actions is switched off answers 404.
bool is_out_of_reach(const ForgeError& error) {
  return lacks_permission(error) || error.kind == ForgeError::Kind::absent;
}

}  // namespace

// A missing permission is never `denied` here, since all later deliveries would wait behind it.
ForgeResult<std::vector<CiCheck>> list_checks(const Rest& rest, const RepositoryRef& repository,
                                              const std::string& commit) {
  Checks all;
  bool has_read_any = false;
  const auto add = [&](const ForgeResult<Checks>& found) -> ForgeResult<bool> {
    if (!found) {
      return is_out_of_reach(found.error()) ? ForgeResult<bool>(false) : failure_of(found);
    }
    all.insert(all.end(), found->begin(), found->end());
    has_read_any = true;
    return true;
  };
  return add(list_actions(rest, repository, commit))
      .and_then([&](bool knows_actions) {
        return add(list_check_runs(rest, repository, commit, knows_actions));
      })
      .and_then([&](bool) { return add(list_statuses(rest, repository, commit)); })
      .and_then([&](bool) -> ForgeResult<Checks> {
        if (!has_read_any) {
          return forge_error(ForgeError::Kind::refused,
                             fmt::format("the CI of {} cannot be read; give Troupe the permissions "
                                         "Actions and Commit statuses there",
                                         repository.full_name));
        }
        return std::move(all);
      });
}

// Another App keeps its log to itself, so its report takes that place.
ForgeResult<std::string> read_check_log(const Rest& rest, const RepositoryRef& repository,
                                        const CiCheck& check) {
  const auto number = url_encoded(check.log_id.substr(check.log_id.find(':') + 1));
  if (check.log_id.starts_with(job_log_prefix)) {
    return rest.download(fmt::format("{}/actions/jobs/{}/logs", path_of(repository), number),
                         Credentials::token);
  }
  return rest.get(fmt::format("{}/check-runs/{}", path_of(repository), number),
                  [](const Field& run) {
                    return fmt::format("{}\n\n{}", run["output"]["summary"].text_or_empty(),
                                       run["output"]["text"].text_or_empty());
                  });
}

bool lacks_permission(const ForgeError& error) {
  return error.kind == ForgeError::Kind::denied &&
         error.message.find("Resource not accessible by") != std::string::npos;
}

}  // namespace troupe::forges::github
