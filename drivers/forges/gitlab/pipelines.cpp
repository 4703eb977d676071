#include "drivers/forges/gitlab/pipelines.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/gitlab/gitlab.hpp"
#include "drivers/forges/gitlab/paths.hpp"
#include "drivers/json.hpp"

namespace troupe::forges::gitlab {
namespace {

constexpr std::size_t max_pipelines = 10;
constexpr std::size_t max_requests_of_commit = 10;
constexpr std::size_t max_description_bytes = 255;

std::string merge_ref(std::int64_t request) {
  return fmt::format("refs/merge-requests/{}/merge", request);
}

ForgeResult<std::vector<Pipeline>> newest_pipelines(const Rest& rest, const RepositoryRef& project,
                                                    std::string_view key, const std::string& value,
                                                    std::size_t limit) {
  return rest.first_of<Pipeline>(fmt::format("{}/pipelines?{}={}&order_by=id&sort=desc&per_page={}",
                                             path_of(project), key, url_encoded(value), limit),
                                 limit, read_pipeline);
}

// The merge's first parent is the target branch's commit.
ForgeResult<std::string> merged_commit(const Rest& rest, const RepositoryRef& project,
                                       const std::string& merge) {
  return rest.get(commit_path(project, merge), [&](const Field& commit) {
    const auto parents = commit["parent_ids"].items();
    return parents.size() == 2 ? parents.back().text() : merge;
  });
}

// The latest pipeline for merged results may still be that of an earlier push.
ForgeResult<Done> add_merged_results(const Rest& rest, const Subject& pull,
                                     const std::string& commit, std::vector<Pipeline>& pipelines) {
  return newest_pipelines(rest, pull.repository, "ref", merge_ref(pull.number), 1)
      .and_then([&](const std::vector<Pipeline>& latest) -> ForgeResult<Done> {
        if (latest.empty()) {
          return Done{};
        }
        return merged_commit(rest, pull.repository, latest.front().commit)
            .map([&](const std::string& tested) {
              if (tested == commit) {
                pipelines.push_back(latest.front());
              }
              return Done{};
            });
      });
}

ForgeResult<std::vector<std::int64_t>> open_requests_with(const Rest& rest,
                                                          const RepositoryRef& project,
                                                          const std::string& commit) {
  return rest.first_of<std::int64_t>(commit_path(project, commit) + "/merge_requests?per_page=100",
                                     max_requests_of_commit, [](const Field& request) {
                                       return fate_of(request["state"].text()) == PullFate::open
                                                  ? std::optional(request["iid"].number())
                                                  : std::nullopt;
                                     });
}

std::string_view state_name(StatusState state) {
  return state == StatusState::pending || state == StatusState::success ? name_of(state) : "failed";
}

// GitLab refuses to make a pending status pending, and answers 409 while it sets another one.
ForgeResult<Done> post_status_in(const Rest& rest, const RepositoryRef& project,
                                 const Pipeline& pipeline, const CommitStatus& status) {
  Json order{{"state", state_name(status.state)},
             {"name", status.name},
             {"description", cut_to(status.description, max_description_bytes)},
             {"ref", pipeline.ref}};
  if (pipeline.id != 0) {
    order["pipeline_id"] = pipeline.id;
  }
  const Call call{"POST", path_of(project) + "/statuses/" + url_encoded(pipeline.commit),
                  to_text(order)};
  return rest.send(call).and_then([&](const http::WebResponse& answer) -> ForgeResult<Done> {
    const bool is_repeat = answer.status == 400 && status.state == StatusState::pending &&
                           answer.body.find("Cannot transition status") != std::string::npos;
    if (answer.status / 100 == 2 || is_repeat) {
      return Done{};
    }
    auto error = rest.error_of(call, answer);
    error.kind = answer.status == 409 ? ForgeError::Kind::transient : error.kind;
    return tl::unexpected(std::move(error));
  });
}

}  // namespace

Pipeline read_pipeline(const Field& pipeline) {
  return {pipeline["id"].number(), pipeline["sha"].text(), pipeline["ref"].text_or_empty(),
          pipeline["status"].text()};
}

ForgeResult<std::vector<Pipeline>> pipelines_for(const Rest& rest, const RepositoryRef& project,
                                                 const std::string& commit) {
  auto pipelines = newest_pipelines(rest, project, "sha", commit, max_pipelines);
  if (!pipelines) {
    return pipelines;
  }
  // A project may have merge requests switched off.
  const auto requests = open_requests_with(rest, project, commit);
  if (!requests && requests.error().kind == ForgeError::Kind::transient) {
    return failure_of(requests);
  }
  for (const auto number : requests.value_or(std::vector<std::int64_t>())) {
    const Subject pull{project, SubjectKind::pull_request, number};
    if (const auto added = add_merged_results(rest, pull, commit, *pipelines); !added) {
      return failure_of(added);
    }
  }
  std::ranges::sort(*pipelines, std::greater(), &Pipeline::id);
  pipelines->resize(std::min(pipelines->size(), max_pipelines));
  return pipelines;
}

// A payload has the source branch for its ref, so only the API tells a merge from the branch's own.
ForgeResult<ForgeEvent> with_tested_commit(const Rest& rest, ForgeEvent event) {
  const auto pull = std::exchange(event.subject, Subject{event.subject.repository});
  auto& commit = event.head.value().commit;
  return newest_pipelines(rest, pull.repository, "sha", commit, max_pipelines)
      .and_then([&](const std::vector<Pipeline>& pipelines) {
        return std::ranges::count(pipelines, merge_ref(pull.number), &Pipeline::ref) > 0
                   ? merged_commit(rest, pull.repository, commit)
                   : ForgeResult<std::string>(commit);
      })
      .map([&](const std::string& tested) {
        commit = tested;
        return std::move(event);
      });
}

// A status is a job of a pipeline. It joins each one of the merge request, since a pipeline of its
// own would become the latest, and its success would hide a failure of CI.
ForgeResult<Done> post_status(const Rest& rest, const Subject& pull, const CommitStatus& status) {
  const auto head = rest.get(
      path_of(pull), [&](const Field& request) { return read_head(request, status.commit); });
  auto pipelines = head.and_then(
      [&](const PullHead&) { return pipelines_for(rest, pull.repository, status.commit); });
  if (!pipelines) {
    return failure_of(pipelines);
  }
  // A fork's branch may have the name of one of this project's.
  const auto own_ref = head->from_fork ? head->fetch_ref : head->branch;
  std::erase_if(*pipelines, [&](const Pipeline& pipeline) {
    return pipeline.ref != own_ref && pipeline.ref != head->fetch_ref &&
           pipeline.ref != merge_ref(pull.number);
  });
  if (pipelines->empty()) {
    pipelines->push_back({.commit = status.commit, .ref = own_ref});
  }
  ForgeResult<Done> posted = Done{};
  for (const auto& pipeline : *pipelines) {
    posted = posted ? post_status_in(rest, pull.repository, pipeline, status) : posted;
  }
  return posted;
}

}  // namespace troupe::forges::gitlab
