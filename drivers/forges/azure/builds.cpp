#include <cstdint>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/checks.hpp"

namespace troupe::forges::azure {
namespace {

// Builds cannot be looked up by their commit, so this many of the newest are searched.
constexpr std::size_t max_searched_builds = 300;

struct Build {
  std::string id;
  std::string line;  // A later build of the same pipeline and branch replaces this one.
  CiCheck check;
};

std::string builds_path(const Project& project) { return project.path() + "/_apis/build/builds"; }

// A build that partly succeeded has failed only in steps that are allowed to.
Build read_build(const Field& build) {
  Build read{.id = build["id"].id(),
             .line = build["definition"]["id"].id() + " " + build["sourceBranch"].text_or_empty(),
             .check = {.name = build["definition"]["name"].text(),
                       .url = build["_links"]["web"]["href"].text_or_empty()}};
  if (build["status"].text() == "completed") {
    read.check.state =
        build["result"].text_or_empty() == "failed" ? CiState::failed : CiState::passed;
    read.check.ended_at = parse_time(build["finishTime"].text_or_empty());
  }
  for (const auto& finding : build["validationResults"].items()) {
    if (finding["result"].text_or_empty() == "error") {
      read.check.description = finding["message"].text_or_empty();
    }
  }
  return read;
}

ForgeResult<std::vector<Build>> builds_of(const Project& project, const std::string& commit) {
  std::vector<Build> builds;
  std::size_t searched = 0;
  const auto collect = [&](const Field& page) {
    for (const auto& build : page["value"].list()) {
      ++searched;
      if (read_built_commit(build) == commit) {
        builds.push_back(read_build(build));
      }
    }
    return searched < max_searched_builds;
  };
  const auto advise = [](ForgeError error) {
    if (error.kind == ForgeError::Kind::denied) {
      error.message += "; a `ci` rule needs the scope Build (Read)";
    }
    return error;
  };
  return project.main
      .get(project.git_path() + "?api-version=7.1",
           [](const Field& repository) { return repository["id"].text(); })
      .and_then([&](const std::string& id) {
        const auto path = fmt::format(
            "{}?api-version=7.1&repositoryType=TfsGit&repositoryId={}"
            "&queryOrder=queueTimeDescending&$top={}",
            builds_path(project), url_encoded(id), max_searched_builds);
        return project.main.each_page(path, collect).map_error(advise);
      })
      .map([&] { return std::move(builds); });
}

std::string first_error(const Field& record) {
  for (const auto& issue : record["issues"].items()) {
    if (issue["type"].text_or_empty() == "error") {
      return issue["message"].text_or_empty();
    }
  }
  return "";
}

// The timeline is a list of stages, jobs and steps in no order. A job's own log ends with its
// clean-up, so the log of its first failed step is taken. A job that timed out counts as cancelled,
// but has an error.
std::vector<CiCheck> read_failed_jobs(const Build& build, const Field& timeline) {
  const auto records = timeline["records"].items();
  std::map<std::string, std::map<std::int64_t, Field>> failed_steps;
  for (const auto& record : records) {
    if (record["type"].text() == "Task" && record["result"].text_or_empty() == "failed") {
      failed_steps[record["parentId"].text_or_empty()].emplace(
          record["order"] ? record["order"].number() : 0, record);
    }
  }
  std::vector<CiCheck> checks;
  for (const auto& job : records) {
    const auto result = job["result"].text_or_empty();
    if (job["type"].text() != "Job" ||
        (result != "failed" && (result != "canceled" || first_error(job).empty()))) {
      continue;
    }
    const auto steps = failed_steps.find(job["id"].text());
    const auto culprit = steps == failed_steps.end() ? job : steps->second.begin()->second;
    const auto log = culprit["log"]["id"];
    checks.push_back(
        {.name = build.check.name + " / " + job["name"].text(),
         .state = CiState::failed,
         .description = first_error(culprit),
         .url = build.check.url,
         .log_id = log ? fmt::format("{}/logs/{}", url_encoded(build.id), log.number()) : "",
         .ended_at = build.check.ended_at});
  }
  return checks;
}

// A build whose pipeline has a mistake fails before it has any job.
ForgeResult<std::vector<CiCheck>> checks_of(const Project& project, const Build& build) {
  if (build.check.state != CiState::failed) {
    return std::vector{build.check};
  }
  const auto path =
      fmt::format("{}/{}/timeline?api-version=7.1", builds_path(project), url_encoded(build.id));
  auto jobs = project.main.get(
      path, [&](const Field& timeline) { return read_failed_jobs(build, timeline); });
  const bool is_lost = !jobs && (jobs.error().kind == ForgeError::Kind::absent ||
                                 jobs.error().kind == ForgeError::Kind::refused);
  if (is_lost || (jobs && jobs->empty())) {
    return std::vector{build.check};
  }
  return jobs;
}

}  // namespace

ForgeResult<BuildChecks> build_checks(const Project& project, const std::string& commit) {
  const auto builds = builds_of(project, commit);
  if (!builds) {
    return failure_of(builds);
  }
  BuildChecks all;
  std::set<std::string> lines;
  for (const auto& build : *builds) {
    all.builds.insert(build.id);
    if (!lines.insert(build.line).second) {
      continue;
    }
    const auto checks = checks_of(project, build);
    if (!checks) {
      return failure_of(checks);
    }
    all.checks.insert(all.checks.end(), checks->begin(), checks->end());
  }
  return all;
}

ForgeResult<std::string> read_build_log(const Project& project, const std::string& log_id) {
  return project.main.download(fmt::format("{}/{}?api-version=7.1", builds_path(project), log_id),
                               Credentials::token);
}

}  // namespace troupe::forges::azure
