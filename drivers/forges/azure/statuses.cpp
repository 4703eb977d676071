#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/azure/checks.hpp"
#include "drivers/forges/azure/iterations.hpp"
#include "drivers/forges/azure/pulls.hpp"
#include "drivers/json.hpp"

namespace troupe::forges::azure {
namespace {

constexpr std::size_t max_pulls_with_statuses = 300;

std::string commit_statuses_path(const Project& project, const std::string& commit) {
  return fmt::format("{}/commits/{}/statuses?api-version=7.1", project.git_path(),
                     url_encoded(commit));
}

// Keeps the latest status of each name.
class LatestStatuses {
 public:
  void add(const Field& status) {
    const auto genre = status["context"]["genre"].text_or_empty();
    const auto state = status["state"].text_or_empty();
    CiCheck check{.name = genre + (genre.empty() ? "" : "/") + status["context"]["name"].text(),
                  .state = state == "pending" ? CiState::pending : CiState::passed,
                  .description = status["description"].text_or_empty(),
                  .url = status["targetUrl"].text_or_empty()};
    if (state == "failed" || state == "error") {
      check.state = CiState::failed;
    }
    const Age age{parse_time(status["creationDate"].text_or_empty()),
                  status["id"] ? status["id"].number() : 0};
    check.ended_at = check.state == CiState::pending ? std::nullopt : age.first;
    if (auto& known = statuses_[check.name]; known.first <= age) {
      known = {age, std::move(check)};
    }
  }

  // Azure sends no webhook for a status. One that is pending is left out, since it would hold back
  // a failed build for good. Azure Pipelines also sets a status for each build, which says less.
  std::vector<CiCheck> after(BuildChecks built) const {
    for (const auto& [name, known] : statuses_) {
      const auto& check = known.second;
      if (check.state != CiState::pending && !built.builds.contains(build_at(check.url))) {
        built.checks.push_back(check);
      }
    }
    return std::move(built.checks);
  }

 private:
  using Age = std::pair<std::optional<Instant>, std::int64_t>;

  static std::string build_at(const std::string& url) {
    for (const std::string_view words : {"vstfs:///Build/Build/", "/_build/results?buildId="}) {
      if (const auto start = url.find(words); start != std::string::npos) {
        const auto rest = url.substr(start + words.size());
        return rest.substr(0, rest.find('&'));
      }
    }
    return "";
  }

  std::map<std::string, std::pair<Age, CiCheck>> statuses_;
};

// A status that names no iteration is taken to be about the one that was the latest at its time.
std::string commit_of_status(const Field& status, const std::vector<Iteration>& iterations) {
  const auto named = status["iterationId"];
  const auto time = parse_time(status["creationDate"].text_or_empty());
  const auto found = std::find_if(iterations.rbegin(), iterations.rend(), [&](const auto& one) {
    return named ? one.id == named.number() : one.time <= time;
  });
  return found == iterations.rend() ? "" : found->commit;
}

ForgeResult<Done> add_pull_statuses(const Project& project, const Subject& pull,
                                    const std::string& commit, LatestStatuses& statuses) {
  return list_iterations(project, pull).and_then([&](const std::vector<Iteration>& iterations) {
    return project.main.get(project.path_of(pull, "/statuses"), [&](const Field& answer) {
      for (const auto& status : answer["value"].items()) {
        if (commit_of_status(status, iterations) == commit) {
          statuses.add(status);
        }
      }
      return Done{};
    });
  });
}

std::string_view word_for(StatusState state) {
  if (state == StatusState::success) {
    return "succeeded";
  }
  return state == StatusState::failure ? "failed" : name_of(state);
}

}  // namespace

ForgeResult<std::vector<CiCheck>> list_checks(const Project& project,
                                              const RepositoryRef& repository,
                                              const std::string& commit) {
  auto built = build_checks(project, commit);
  const auto pulls = built.and_then([&](const BuildChecks& /*built*/) {
    return list_pulls(project, repository,
                      {SubjectKind::pull_request, true, max_pulls_with_statuses});
  });
  if (!pulls) {
    return failure_of(pulls);
  }
  LatestStatuses statuses;
  auto outcome = project.main.get(commit_statuses_path(project, commit) + "&latestOnly=true",
                                  [&](const Field& answer) {
                                    for (const auto& status : answer["value"].items()) {
                                      statuses.add(status);
                                    }
                                    return Done{};
                                  });
  for (const auto& pull : *pulls) {
    if (outcome && pull.head && pull.head->commit == commit) {
      outcome = add_pull_statuses(project, pull.subject, commit, statuses);
    }
  }
  return outcome.map([&](Done) { return statuses.after(std::move(*built)); });
}

// A branch policy reads only the pull request's statuses, and names one as GENRE/NAME. A commit
// that is in no iteration gets the status itself, so that it cannot pass for a later commit's.
ForgeResult<Done> post_status(const Project& project, const Subject& pull,
                              const CommitStatus& status) {
  const auto slash = status.name.rfind('/');
  Json body{{"state", word_for(status.state)},
            {"description", status.description},
            {"context", {{"name", status.name.substr(slash + 1)}}}};
  if (slash != std::string::npos) {
    body["context"]["genre"] = status.name.substr(0, slash);
  }
  return iteration_at(project, pull, status.commit)
      .and_then([&](const std::optional<std::int64_t>& iteration) {
        if (iteration) {
          body["iterationId"] = *iteration;
        }
        const auto path = iteration ? project.path_of(pull, "/statuses")
                                    : commit_statuses_path(project, status.commit);
        return project.main.tell({"POST", path, to_text(body)});
      });
}

}  // namespace troupe::forges::azure
