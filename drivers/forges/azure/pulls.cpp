#include "drivers/forges/azure/pulls.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/text.hpp"
#include "drivers/json.hpp"

namespace troupe::forges::azure {
namespace {

constexpr std::size_t pulls_per_page = 100;
constexpr std::size_t max_pulls_of_branch = 5000;

PullRequest read_pull_request(const Project& project, const Field& pull) {
  const auto number = pull["pullRequestId"].number();
  return {number, fmt::format("{}/pullrequest/{}", project.repository_url(), number),
          read_fate(pull)};
}

Item read_pull_item(const Project& project, const RepositoryRef& repository, const Field& pull) {
  auto known = read_pull_request(project, pull);
  auto head = read_head(pull);
  return {.subject = {repository, SubjectKind::pull_request, known.number},
          .title = pull["title"].text(),
          .body = from_azure(pull["description"].text_or_empty()),
          .url = std::move(known.url),
          .author = read_person(pull["createdBy"]).value_or(Person{}),
          .labels = read_pull_labels(pull["labels"]),
          .fate = known.fate,
          .created_at = pull["creationDate"].text_or_empty(),
          .updated_at =
              pull[known.fate == PullFate::open ? "creationDate" : "closedDate"].text_or_empty(),
          .head = head.commit.empty() ? std::nullopt : std::optional(std::move(head)),
          .is_draft = pull["isDraft"].flag()};
}

Json texts_of_pull(const std::string& title, const std::string& body) {
  constexpr std::size_t max_title_bytes = 400;
  constexpr std::size_t max_description_bytes = 4000;
  return {{"title", cut_to(title, max_title_bytes)},
          {"description", cut_to(to_azure(body), max_description_bytes)}};
}

// TF401179 says that the branch has a pull request. The search has not shown that yet, but will.
ForgeResult<PullRequest> post_pull(const Project& project, const Json& body) {
  return project.main
      .ask({"POST", project.git_path() + "/pullrequests?api-version=7.1", to_text(body)},
           [&](const Field& pull) { return read_pull_request(project, pull); })
      .map_error([](ForgeError error) {
        if (error.message.find("TF401179") != std::string::npos) {
          error.kind = ForgeError::Kind::transient;
        }
        return error;
      });
}

ForgeResult<bool> is_branch_at(const Project& project, const std::string& branch,
                               const std::string& commit) {
  const auto path = fmt::format("{}/refs?api-version=7.1&filter={}", project.git_path(),
                                url_encoded("heads/" + branch));
  return project.main.get(path, [&](const Field& answer) {
    return std::ranges::any_of(answer["value"].items(), [&](const Field& ref) {
      return ref["name"].text() == "refs/heads/" + branch && ref["objectId"].text() == commit;
    });
  });
}

}  // namespace

ForgeResult<Done> each_pull(const Project& project, const std::string& criteria, std::size_t limit,
                            const std::function<void(const Field&)>& visit) {
  const auto visit_page = [&](const Field& page) {
    const auto pulls = page["value"].items();
    std::ranges::for_each(pulls, visit);
    return pulls.size() == pulls_per_page;
  };
  ForgeResult<bool> more = true;
  for (std::size_t skip = 0; more && *more && skip < limit; skip += pulls_per_page) {
    more = project.main.get(fmt::format("{}/pullrequests?api-version=7.1&{}&$top={}&$skip={}",
                                        project.git_path(), criteria, pulls_per_page, skip),
                            visit_page);
  }
  return more.map([](bool /*more*/) { return Done{}; });
}

ForgeResult<PullRequest> get_pull(const Project& project, const Subject& pull) {
  return project.main.get(project.path_of(pull, ""),
                          [&](const Field& found) { return read_pull_request(project, found); });
}

ForgeResult<std::optional<PullRequest>> newest_pull(const Project& project,
                                                    const std::string& branch) {
  std::vector<PullRequest> own;
  const auto collect = [&](const Field& pull) {
    if (!pull["forkSource"]) {
      own.push_back(read_pull_request(project, pull));
    }
  };
  const auto criteria = "searchCriteria.status=all&searchCriteria.sourceRefName=" +
                        url_encoded("refs/heads/" + branch);
  return each_pull(project, criteria, max_pulls_of_branch, collect).map([&](Done) {
    return best_of(own);
  });
}

ForgeResult<PullRequest> create_pull(const Project& project, const NewPullRequest& order) {
  auto body = texts_of_pull(order.title, order.body);
  body.update({{"sourceRefName", "refs/heads/" + order.branch},
               {"targetRefName", "refs/heads/" + order.base_branch},
               {"isDraft", order.draft}});
  if (!order.issue) {
    return post_pull(project, body);
  }
  auto linked = body;
  linked["workItemRefs"] = Json::array({Json{{"id", std::to_string(*order.issue)}}});
  // The work must not be lost for a work item that has been deleted or hidden meanwhile.
  const auto pull = post_pull(project, linked);
  return pull || pull.error().kind == ForgeError::Kind::transient ? pull : post_pull(project, body);
}

// The answer for one pull request has no labels. Its merge may have been tried before the target's
// latest push, and then says nothing about a conflict.
ForgeResult<Item> get_pull_item(const Project& project, const Subject& pull) {
  std::string merged_into;
  auto item = project.main.get(project.path_of(pull, ""), [&](const Field& found) {
    if (found["mergeStatus"].text_or_empty() == "succeeded") {
      merged_into = found["lastMergeTargetCommit"]["commitId"].text_or_empty();
    }
    return read_pull_item(project, pull.repository, found);
  });
  if (!item) {
    return item;
  }
  const bool may_merge = item->fate == PullFate::open && item->head && !merged_into.empty();
  return (may_merge ? is_branch_at(project, item->head->base_branch, merged_into) : false)
      .and_then([&](bool is_mergeable) {
        item->is_mergeable = is_mergeable;
        return pull_labels(project, pull);
      })
      .map([&](std::vector<std::string> labels) {
        item->labels = std::move(labels);
        return std::move(*item);
      });
}

ForgeResult<std::vector<Item>> list_pulls(const Project& project, const RepositoryRef& repository,
                                          const ItemQuery& query) {
  std::vector<Item> items;
  const auto collect = [&](const std::string& status) {
    return each_pull(
        project, "searchCriteria.status=" + status, query.limit,
        [&](const Field& pull) { items.push_back(read_pull_item(project, repository, pull)); });
  };
  return collect(query.is_open ? "active" : "completed")
      .and_then([&](Done) { return query.is_open ? Done{} : collect("abandoned"); })
      .map([&](Done) { return latest_of(std::move(items), query.limit); });
}

ForgeResult<Done> edit_pull(const Project& project, const Subject& pull, const std::string& title,
                            const std::string& body) {
  return project.main.tell(
      {"PATCH", project.path_of(pull, ""), to_text(texts_of_pull(title, body))});
}

ForgeResult<Done> publish_draft(const Project& project, const Subject& pull) {
  return project.main.tell({"PATCH", project.path_of(pull, ""), to_text(Json{{"isDraft", false}})});
}

ForgeResult<std::vector<std::string>> pull_labels(const Project& project, const Subject& pull) {
  return project.main.get(project.path_of(pull, "/labels"),
                          [](const Field& answer) { return read_pull_labels(answer["value"]); });
}

// A label is removed by its id, since the service refuses some characters of a name in a path.
ForgeResult<Done> change_pull_labels(const Project& project, const Subject& pull,
                                     const std::vector<std::string>& add,
                                     const std::vector<std::string>& remove) {
  const auto path = project.path_of(pull, "/labels");
  const auto calls = project.main.get(path, [&](const Field& answer) {
    std::vector<Call> needed;
    const auto present = read_pull_labels(answer["value"]);
    for (const auto& name : add) {
      if (!has_tag(present, name)) {
        needed.push_back({"POST", path, to_text(Json{{"name", name}})});
      }
    }
    for (const auto& label : answer["value"].items()) {
      if (has_tag(remove, label["name"].text())) {
        needed.push_back(
            {"DELETE", project.path_of(pull, "/labels/" + url_encoded(label["id"].id()))});
      }
    }
    return needed;
  });
  if (!calls) {
    return failure_of(calls);
  }
  for (const auto& call : *calls) {
    auto outcome = project.main.tell(call);
    if (!outcome && (call.method == "POST" || outcome.error().kind != ForgeError::Kind::absent)) {
      return outcome;
    }
  }
  return Done{};
}

}  // namespace troupe::forges::azure
