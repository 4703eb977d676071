#include "drivers/forges/gitlab/checks.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/gitlab/gitlab.hpp"
#include "drivers/forges/gitlab/paths.hpp"
#include "drivers/forges/gitlab/pipelines.hpp"

namespace troupe::forges::gitlab {
namespace {

constexpr int max_child_depth = 2;  // GitLab allows no deeper children.

// A job that waits behind a manual or a failed one stays `created` in a pipeline that has ended.
CiState state_of(const Field& job, bool is_under_way) {
  const auto status = job["status"].text();
  if (job["allow_failure"].flag() || (status == "created" && !is_under_way)) {
    return CiState::passed;
  }
  if (status == "failed") {
    return CiState::failed;
  }
  return has_ended(status) ? CiState::passed : CiState::pending;
}

// What has failed without ever running may have no end but its creation.
std::optional<Instant> end_of(const Field& job) {
  const bool never_ran = !job["finished_at"] && job["status"].text_or_empty() == "failed";
  return parse_time(job[never_ran ? "created_at" : "finished_at"].text_or_empty());
}

// A bridge is a job that starts another pipeline.
struct Bridge {
  CiCheck check;
  std::optional<Pipeline> child;
};

// Like a stream, this class keeps its first error, and asks nothing more after it.
class CheckList {
 public:
  CheckList(const Rest& rest, const RepositoryRef& project) : rest_(rest), project_(project) {}

  ForgeResult<std::vector<CiCheck>> gather(const std::vector<Pipeline>& newest_first) && {
    std::set<std::string> commits;
    for (const auto& pipeline : newest_first) {
      add_pipeline(pipeline, "", 0);
      commits.insert(pipeline.commit);
    }
    if (!newest_first.empty() && newest_first.front().status == "failed") {
      add_invalid_config(newest_first.front());
    }
    std::ranges::for_each(commits, [&](const std::string& commit) { add_statuses(commit); });
    return outcome_.map([&] { return std::move(checks_); });
  }

 private:
  template <class Visit>
  void for_each_in(const std::string& path, Visit visit) {
    outcome_ = outcome_.and_then([&] {
      return rest_.each_page(path, [&](const Field& page) {
        std::ranges::for_each(page.items(), visit);
        return true;
      });
    });
  }

  [[nodiscard]] std::string path_for(const Pipeline& pipeline) const {
    return fmt::format("{}/pipelines/{}", path_of(project_), pipeline.id);
  }

  void add(CiCheck check) {
    if (names_.insert(check.name).second) {
      checks_.push_back(std::move(check));
    }
  }

  // Neither list has the jobs that were retried.
  void add_pipeline(const Pipeline& pipeline, const std::string& prefix, int depth) {
    const auto read_job = [&](const Field& job) {
      job_ids_.insert(job["id"].id());
      return CiCheck{prefix + job["name"].text(),
                     state_of(job, !has_ended(pipeline.status)),
                     job["failure_reason"].text_or_empty(),
                     job["web_url"].text_or_empty(),
                     "",
                     end_of(job)};
    };
    for_each_in(path_for(pipeline) + "/jobs?per_page=100", [&](const Field& job) {
      auto check = read_job(job);
      check.log_id = job["id"].id();
      add(std::move(check));
    });
    std::vector<Bridge> bridges;
    for_each_in(path_for(pipeline) + "/bridges?per_page=100", [&](const Field& job) {
      bridges.push_back({read_job(job), depth < max_child_depth ? child_of(job) : std::nullopt});
    });
    for (const auto& bridge : bridges) {
      add_bridge(bridge, depth);
    }
  }

  // The jobs and logs of another project are not for those who can read this one.
  static std::optional<Pipeline> child_of(const Field& bridge) {
    const auto child = bridge["downstream_pipeline"];
    const bool counts = child && !bridge["allow_failure"].flag() &&
                        child["project_id"].id() == bridge["pipeline"]["project_id"].id();
    return counts ? std::optional(read_pipeline(child)) : std::nullopt;
  }

  // A bridge that has failed with its child's job is no second failure.
  void add_bridge(const Bridge& bridge, int depth) {
    const auto count_failures = [&] {
      return std::ranges::count(checks_, CiState::failed, &CiCheck::state);
    };
    if (!names_.insert(bridge.check.name).second) {
      return;
    }
    const auto failures = count_failures();
    if (bridge.child) {
      add_pipeline(*bridge.child, bridge.check.name + " / ", depth + 1);
    }
    if (count_failures() == failures) {
      checks_.push_back(bridge.check);
    }
  }

  // A pipeline whose definition is invalid fails without a job.
  void add_invalid_config(const Pipeline& pipeline) {
    const auto read = [](const Field& details) {
      return CiCheck{".gitlab-ci.yml",
                     CiState::failed,
                     details["yaml_errors"].text_or_empty(),
                     details["web_url"].text_or_empty(),
                     "",
                     end_of(details)};
    };
    outcome_ = outcome_.and_then([&] { return rest_.get(path_for(pipeline), read); })
                   .map([&](const CiCheck& check) {
                     if (!check.description.empty()) {
                       add(check);
                     }
                   });
  }

  // The list has the oldest first, and also the jobs of a stage that is named `external`.
  void add_statuses(const std::string& commit) {
    std::vector<CiCheck> statuses;
    for_each_in(commit_path(project_, commit) + "/statuses?stage=external&per_page=100",
                [&](const Field& status) {
                  if (!job_ids_.contains(status["id"].id())) {
                    statuses.push_back({status["name"].text(), state_of(status, false),
                                        status["description"].text_or_empty(),
                                        status["target_url"].text_or_empty(), "", end_of(status)});
                  }
                });
    std::for_each(statuses.rbegin(), statuses.rend(), [&](const CiCheck& check) { add(check); });
  }

  const Rest& rest_;
  const RepositoryRef& project_;
  ForgeResult<void> outcome_;
  std::vector<CiCheck> checks_;
  std::set<std::string> names_;
  std::set<std::string> job_ids_;
};

// Returns the length of the colour code or the mark of a section at the start of the text, or 0.
std::size_t markup_length(std::string_view text) {
  constexpr std::size_t max_length = 300;
  text = text.substr(0, max_length);
  if (text.starts_with("\x1b[")) {
    return text.find_first_not_of("0123456789;", 2) + 1;
  }
  if (!text.starts_with("section_start:") && !text.starts_with("section_end:")) {
    return 0;
  }
  const auto end = text.find_first_of("\r\n");
  return end != text.npos && text[end] == '\r' ? end + 1 : 0;
}

std::string without_markup(std::string_view log) {
  std::string plain;
  while (!log.empty()) {
    const auto length = markup_length(log);
    plain.append(log.substr(0, length == 0 ? 1 : 0));
    log.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return plain;
}

}  // namespace

ForgeResult<std::vector<CiCheck>> list_checks(const Rest& rest, const RepositoryRef& project,
                                              const std::string& commit) {
  return pipelines_for(rest, project, commit).and_then([&](const std::vector<Pipeline>& pipelines) {
    return CheckList(rest, project).gather(pipelines);
  });
}

ForgeResult<std::string> read_job_log(const Rest& rest, const RepositoryRef& project,
                                      const CiCheck& check) {
  const auto path = fmt::format("{}/jobs/{}/trace", path_of(project), url_encoded(check.log_id));
  return rest.download(path, Credentials::token).map(without_markup);
}

}  // namespace troupe::forges::gitlab
