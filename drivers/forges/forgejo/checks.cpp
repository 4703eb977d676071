#include "drivers/forges/forgejo/checks.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "drivers/forges/forgejo/reviews.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "messages/repository_choice.hpp"

namespace troupe::forges::forgejo {
namespace {

using github::path_of;

constexpr std::size_t max_remembered_jobs = 10'000;
constexpr std::string_view runs_path = "/actions/runs/";

// Returns the part of a job's address that is the same under all of the forge's names.
std::string job_place(const std::string& url) {
  const auto start = url.rfind(runs_path);
  return start == std::string::npos ? "" : url.substr(start);
}

std::string key_of(const RepositoryRef& repository, const CiCheck& check) {
  return folded_name(repository.full_name) + job_place(check.url);
}

// An address counts runs and jobs in another way than the API does.
ForgeResult<std::string> find_job_id(const Rest& rest, const RepositoryRef& repository,
                                     const CiCheck& check) {
  const auto actions = path_of(repository) + "/actions";
  const auto place = job_place(check.url);
  const auto id_in = [&](const char* list, const auto& is_wanted) {
    return [list, is_wanted](const Field& page) {
      const auto entries = page[list].items();
      const auto found = std::ranges::find_if(entries, [&](const Field& entry) {
        return is_wanted(job_place(entry["html_url"].text_or_empty()));
      });
      return found == entries.end() ? std::string() : (*found)["id"].id();
    };
  };
  const auto or_absent = [](const std::string& id) -> ForgeResult<std::string> {
    return id.empty() ? forge_error(ForgeError::Kind::absent, "the forge does not list that job")
                      : ForgeResult<std::string>(url_encoded(id));
  };
  return rest
      .get(fmt::format("{}/runs?limit=50&head_sha={}", actions, url_encoded(check.log_id)),
           id_in("workflow_runs",
                 [&](const std::string& run) { return place.starts_with(run + "/jobs/"); }))
      .and_then(or_absent)
      .and_then([&](const std::string& run) {
        return rest.get(fmt::format("{}/runs/{}/jobs?limit=50", actions, run),
                        id_in("jobs", [&](const std::string& job) { return job == place; }));
      })
      .and_then(or_absent);
}

}  // namespace

// The forge's own CI sets a status for each job, whose address leads to that job.
ForgeResult<std::vector<CiCheck>> list_statuses(const Rest& rest, const RepositoryRef& repository,
                                                const std::string& commit) {
  std::vector<CiCheck> checks;
  const auto collect = [&](const Field& page) {
    const auto known = checks.size();
    for (const auto& status : page["statuses"].items()) {
      auto check = github::read_status(status, "status");
      check.log_id = job_place(check.url).empty() ? "" : commit;
      // A job that was cancelled gets the state `failure`.
      if (!check.log_id.empty() && check.description == "Has been cancelled") {
        check.state = CiState::passed;
      }
      if (std::ranges::count(checks, check.name, &CiCheck::name) == 0) {
        checks.push_back(std::move(check));
      }
    }
    return checks.size() > known;
  };
  const auto path =
      fmt::format("{}/commits/{}/status?limit=50&page=1", path_of(repository), url_encoded(commit));
  return paged_by_number(rest).each_page(path, collect).map([&] { return std::move(checks); });
}

void JobLogs::remember(const RepositoryRef& repository, const CiCheck& started) {
  const std::scoped_lock lock(mutex_);
  if (jobs_.size() == max_remembered_jobs) {
    jobs_.pop_front();
  }
  jobs_.emplace_back(key_of(repository, started), started.log_id);
}

ForgeResult<std::string> JobLogs::read(const Rest& rest, const RepositoryRef& repository,
                                       const CiCheck& check) {
  std::unique_lock lock(mutex_);
  const auto known = std::ranges::find(jobs_, key_of(repository, check), &Job::first);
  const auto id = known == jobs_.end() ? "" : url_encoded(known->second);
  lock.unlock();
  return (id.empty() ? find_job_id(rest, repository, check) : id).and_then([&](const auto& job) {
    return rest.download(fmt::format("{}/actions/jobs/{}/logs", path_of(repository), job),
                         Credentials::token);
  });
}

}  // namespace troupe::forges::forgejo
