#include <algorithm>

#include <fmt/core.h>

#include "drivers/forges/accounts.hpp"
#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/lookups.hpp"
#include "drivers/forges/azure/text.hpp"
#include "drivers/forges/git_url.hpp"
#include "drivers/forges/rate_limit.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::azure {
namespace {

constexpr std::size_t max_title_bytes = 400;
constexpr std::size_t max_description_bytes = 4000;
constexpr std::size_t max_checked = 5;
constexpr int pulls_per_page = 100;
constexpr int max_pulls = 5000;

// The API's definition calls the field `id`, and its examples call it `commentId`.
std::string comment_id(const Field& comment) {
  return (comment["id"] ? comment["id"] : comment["commentId"]).id();
}

Comment read_work_item_comment(const Field& comment) {
  const auto text = comment["text"].text_or_empty();
  const bool is_markdown = comment["format"].text_or_empty() == "markdown";
  return {comment_id(comment), read_person(comment["createdBy"]).value_or(Person{}),
          from_azure(is_markdown ? text : html_to_markdown(text)),
          comment["createdDate"].text_or_empty()};
}

ForgeResult<std::vector<Comment>> work_item_thread(const Project& project, const Subject& subject) {
  std::vector<Comment> comments;
  const auto collect = [&](const Field& page) {
    for (const auto& comment : page["comments"].items()) {
      if (comments.size() < max_thread) {
        comments.push_back(read_work_item_comment(comment));
      }
    }
    return comments.size() < max_thread;
  };
  const auto path =
      project.path_of(subject) + "/comments?api-version=7.1-preview.4&order=desc&$top=200";
  return project.main.each_page(path, collect).map([&] {
    std::ranges::reverse(comments);
    return std::move(comments);
  });
}

// A pull request's threads all come at once.
std::vector<Comment> read_threads(const Field& answer) {
  std::vector<Comment> comments;
  for (const auto& thread : answer["value"].items()) {
    for (const auto& comment : thread["comments"].items()) {
      if (!thread["isDeleted"].flag() && is_by_a_person(comment)) {
        comments.push_back(read_pull_comment(comment, thread["id"].id()));
      }
    }
  }
  // A time's fraction has no trailing zeros, so `1.5Z` would sort after `1.55Z`.
  std::ranges::stable_sort(comments, {}, [](const Comment& comment) {
    return std::string_view(comment.created_at).substr(0, comment.created_at.find('Z'));
  });
  Rest::keep_last(comments);
  return comments;
}

ForgeResult<std::string> write_work_item_comment(const Project& project, std::string method,
                                                 const std::string& path, const std::string& text) {
  return project.main.ask({std::move(method), path + "?format=markdown&api-version=7.1-preview.4",
                           to_text(Json{{"text", to_azure(text)}})},
                          comment_id);
}

// The thread starts closed, since a branch policy may hold up a pull request for as long as a
// thread is active.
ForgeResult<std::string> start_thread(const Project& project, const Subject& subject,
                                      const std::string& text) {
  const Json comment{{"parentCommentId", 0}, {"content", to_azure(text)}, {"commentType", "text"}};
  const Json thread{{"comments", Json::array({comment})}, {"status", "closed"}};
  return project.main.ask(
      {"POST", project.path_of(subject) + "/threads?api-version=7.1", to_text(thread)},
      [](const Field& answer) { return answer["id"].id() + ".1"; });
}

ForgeResult<std::string> edit_in_thread(const Project& project, const Subject& subject,
                                        const std::string& id, const std::string& text) {
  const auto parts = reading::split(id, '.');
  const auto path =
      fmt::format("{}/threads/{}/comments/{}?api-version=7.1", project.path_of(subject),
                  url_encoded(parts.front()), url_encoded(parts.back()));
  return project.main.ask({"PATCH", path, to_text(Json{{"content", to_azure(text)}})},
                          [&](const Field& /*answer*/) { return id; });
}

PullRequest read_pull(const Project& project, const Field& pull) {
  const auto number = pull["pullRequestId"].number();
  const auto status = pull["status"].text();
  const auto ended = status == "completed" ? PullFate::merged : PullFate::closed;
  return {number, fmt::format("{}/pullrequest/{}", project.repository_url(), number),
          status == "completed" || status == "abandoned" ? ended : PullFate::open};
}

ForgeResult<std::optional<PullRequest>> newest_pull(const Project& project,
                                                    const std::string& branch) {
  std::vector<PullRequest> own;
  const auto search = [&](const Field& page) {
    const auto pulls = page["value"].items();
    for (const auto& item : pulls) {
      if (!item["forkSource"]) {
        own.push_back(read_pull(project, item));
      }
    }
    return std::ssize(pulls) == pulls_per_page;
  };
  ForgeResult<bool> more = true;
  for (int skip = 0; more && *more && skip < max_pulls; skip += pulls_per_page) {
    more = project.main.get(
        fmt::format("{}/pullrequests?api-version=7.1&searchCriteria.status=all"
                    "&searchCriteria.sourceRefName={}&$top={}&$skip={}",
                    project.git_path(), url_encoded("refs/heads/" + branch), pulls_per_page, skip),
        search);
  }
  return more.map([&](bool /*more*/) { return best_of(own); });
}

std::vector<std::string> read_repository_names(const Field& answer) {
  std::vector<std::string> names;
  for (const auto& repository : answer["value"].items()) {
    names.push_back(repository["project"]["name"].text() + "/" + repository["name"].text());
  }
  return names;
}

// Any token may ask for the connection's data, whatever its scopes.
ForgeResult<Author> own_account(const Project& project) {
  const auto read = [](const Field& connection) {
    const auto user = connection["authenticatedUser"];
    const auto chosen = user["customDisplayName"].text_or_empty();
    const auto email = user["properties"]["Account"]["$value"].text_or_empty();
    return author_of(chosen.empty() ? user["providerDisplayName"].text_or_empty() : chosen, email,
                     email);
  };
  return project.main.get("/_apis/connectionData?api-version=7.1-preview.1", read);
}

RepositoryRef read_repository(const Project& project, const Field& repository) {
  const auto owner = repository["project"];
  return {owner["name"].text() + "/" + repository["name"].text(),
          organisation_in(project.root) + "/" + owner["id"].text()};
}

// The list comes whole, without pages. An empty repository has no default branch. Azure has already
// matched the project's name, also where its case differs outside ASCII.
std::vector<RepositoryRef> read_usable_repositories(const Project& project, const Field& answer) {
  std::vector<RepositoryRef> usable;
  for (const auto& repository : answer["value"].list()) {
    if (!repository["isFork"].flag() && !repository["isDisabled"].flag() &&
        repository["defaultBranch"]) {
      usable.push_back(read_repository(project, repository));
    }
  }
  std::ranges::sort(usable);
  return usable;
}

// A token belongs to one organisation, so only that organisation's addresses count.
RepositoryDetails read_details(const Project& project, const Field& repository) {
  const auto owner = repository["project"];
  const auto organisation = organisation_in(project.root);
  RepositoryDetails details{
      read_repository(project, repository),
      owner["visibility"].text_or_empty() == "public" ? Visibility::everyone : Visibility::members,
      {project.root, without_segments(repository["remoteUrl"].text_or_empty(), 3),
       without_segments(repository["sshUrl"].text_or_empty(), 2)}};
  if (!organisation.empty()) {
    const auto old_site = fmt::format("https://{}.visualstudio.com", organisation);
    details.sites.insert(
        details.sites.end(),
        {"https://dev.azure.com/" + organisation, old_site, old_site + "/DefaultCollection",
         "ssh.dev.azure.com:v3/" + organisation, "vs-ssh.visualstudio.com:v3/" + organisation});
  }
  return details;
}

// Checks only the rights to read, since only a write would show whether the token may write.
Finding check_repository(const Project& project) {
  const auto name = project.name + "/" + project.repository;
  const auto lacks = [&](std::string_view what, std::string_view scope, const ForgeError& error) {
    return Finding{false, fmt::format("the token cannot read {} of {}; it needs the scope {}, and "
                                      "its user must be among the Contributors: {}",
                                      what, name, scope, error.message)};
  };
  const auto anything = [](const Field& /*answer*/) { return true; };
  if (const auto code = project.main.get(project.git_path() + "?api-version=7.1", anything);
      !code) {
    return lacks("the code", "Code (Read & write)", code.error());
  }
  const auto fields = project.path() + "/_apis/wit/fields/System.Tags?api-version=7.1";
  if (const auto items = project.main.get(fields, anything); !items) {
    return lacks("the work items", "Work Items (Read & write)", items.error());
  }
  if (const auto writers = groups_with(Access::write, project); !writers) {
    return lacks("the groups", "Graph (Read), and Project and Team (Read)", writers.error());
  }
  return {true, fmt::format("the token can read the code, work items and groups of {}", name)};
}

class Azure final : public Api {
 public:
  explicit Azure(Forge settings) : settings_(std::move(settings)) {}

  ForgeResult<ForgeEvent> complete(ForgeEvent event) override {
    return find(event.subject.repository).and_then([&](const Project& project) {
      return complete_event(project, std::move(event));
    });
  }

  ForgeResult<bool> may_trigger(const Subject& subject, const Person& person) override {
    return find(subject.repository).and_then([&](const Project& project) {
      return has_access(Access::write, project, person);
    });
  }

  ForgeResult<Remote> remote(const RepositoryRef& repository) override {
    return find_git(repository).map([](const Project& project) {
      return Remote{project.repository_url(), project.authorization};
    });
  }

  ForgeResult<Author> account(const RepositoryRef& repository) override {
    return find(repository).and_then([&](const Project& project) {
      return account_.get(project.authorization, [&] { return own_account(project); });
    });
  }

  ForgeResult<std::vector<RepositoryRef>> repositories_of(const std::string& owner) override {
    if (owner.empty() || owner.find('/') != std::string::npos) {
      return forge_error(ForgeError::Kind::absent, "no project can be named " + owner);
    }
    return find({.full_name = owner}).and_then([](const Project& project) {
      return project.main.get(
          project.path() + "/_apis/git/repositories?api-version=7.1",
          [&](const Field& answer) { return read_usable_repositories(project, answer); });
    });
  }

  ForgeResult<RepositoryDetails> details(const RepositoryRef& repository) override {
    return find_git(repository).and_then([](const Project& project) {
      return project.main.get(project.git_path() + "?api-version=7.1",
                              [&](const Field& found) { return read_details(project, found); });
    });
  }

  // The path is PROJECT/_git/NAME, or PROJECT/NAME over SSH, or _git/NAME if the two names agree.
  ForgeResult<RepositoryDetails> find_repository(const RepositoryRef& root,
                                                 const std::vector<std::string>& path) override {
    if (path.size() != 2 && (path.size() != 3 || path[1] != "_git")) {
      return forge_error(ForgeError::Kind::absent, "a repository's path must be PROJECT/_git/NAME");
    }
    const auto& project = path.front() == "_git" ? path.back() : path.front();
    return details({project + "/" + path.back(), root.locator.substr(0, root.locator.find('/'))});
  }

  ForgeResult<bool> may_read(const RepositoryRef& repository, const Person& person) override {
    return find(repository).and_then([&](const Project& project) {
      return has_access(Access::read, project, person);
    });
  }

  ForgeResult<std::vector<Comment>> thread(const Subject& subject) override {
    return find(subject.repository).and_then([&](const Project& project) {
      return subject.kind == SubjectKind::issue
                 ? work_item_thread(project, subject)
                 : project.main.get(project.path_of(subject) + "/threads?api-version=7.1",
                                    read_threads);
    });
  }

  ForgeResult<std::string> add_comment(const Subject& subject, const std::string& text) override {
    return find(subject.repository).and_then([&](const Project& project) {
      const auto path = project.path_of(subject) + "/comments";
      return subject.kind == SubjectKind::issue
                 ? write_work_item_comment(project, "POST", path, text)
                 : start_thread(project, subject, text);
    });
  }

  ForgeResult<std::string> edit_comment(const Subject& subject, const std::string& id,
                                        const std::string& text) override {
    return find(subject.repository).and_then([&](const Project& project) {
      const auto path = project.path_of(subject) + "/comments/" + url_encoded(id);
      return subject.kind == SubjectKind::issue
                 ? write_work_item_comment(project, "PATCH", path, text)
                 : edit_in_thread(project, subject, id, text);
    });
  }

  ForgeResult<std::optional<PullRequest>> find_pull(const RepositoryRef& repository,
                                                    const std::string& branch) override {
    return find_git(repository).and_then([&](const Project& it) {
      return newest_pull(it, branch);
    });
  }

  ForgeResult<PullRequest> open_pull(const RepositoryRef& repository,
                                     const NewPullRequest& order) override {
    const Json body{{"sourceRefName", "refs/heads/" + order.branch},
                    {"targetRefName", "refs/heads/" + order.base_branch},
                    {"title", cut_to(order.title, max_title_bytes)},
                    {"description", cut_to(to_azure(order.body), max_description_bytes)},
                    {"isDraft", order.draft}};
    return find_git(repository).and_then([&](const Project& project) {
      return project.main.ask(
          {"POST", project.git_path() + "/pullrequests?api-version=7.1", to_text(body)},
          [&](const Field& pull) { return read_pull(project, pull); });
    });
  }

  ForgeResult<PullRequest> pull(const RepositoryRef& repository, std::int64_t number) override {
    return find_git(repository).and_then([&](const Project& project) {
      return project.main.get(
          project.path_of({repository, SubjectKind::pull_request, number}) + "?api-version=7.1",
          [&](const Field& found) { return read_pull(project, found); });
    });
  }

  ForgeResult<std::vector<Item>> items(const RepositoryRef&, const ItemQuery&) override {
    return forge_error(ForgeError::Kind::refused, "UNWRITTEN");
  }
  ForgeResult<Done> change_labels(const Subject&, const std::vector<std::string>&,
                                  const std::vector<std::string>&) override {
    return forge_error(ForgeError::Kind::refused, "UNWRITTEN");
  }
  ForgeResult<Done> submit_review(const Subject&, const NewReview&) override {
    return forge_error(ForgeError::Kind::refused, "UNWRITTEN");
  }
  ForgeResult<Done> reply(const Subject&, const Comment&, const std::string&) override {
    return forge_error(ForgeError::Kind::refused, "UNWRITTEN");
  }
  ForgeResult<bool> resolve(const Subject&, const Comment&) override {
    return forge_error(ForgeError::Kind::refused, "UNWRITTEN");
  }
  ForgeResult<std::vector<CiCheck>> checks(const RepositoryRef&, const std::string&) override {
    return forge_error(ForgeError::Kind::refused, "UNWRITTEN");
  }
  ForgeResult<std::string> check_log(const RepositoryRef&, const CiCheck&) override {
    return forge_error(ForgeError::Kind::refused, "UNWRITTEN");
  }
  ForgeResult<std::optional<Person>> pusher_of(const Item&) override {
    return forge_error(ForgeError::Kind::refused, "UNWRITTEN");
  }
  ForgeResult<std::string> download(const Subject&, const std::string&, Credentials) override {
    return forge_error(ForgeError::Kind::refused, "UNWRITTEN");
  }
  ForgeResult<Item> item(const Subject&) override {
    return forge_error(ForgeError::Kind::refused, "UNWRITTEN");
  }
  ForgeResult<Item> open_issue(const RepositoryRef&, const std::string&,
                               const std::string&) override {
    return forge_error(ForgeError::Kind::refused, "UNWRITTEN");
  }
  ForgeResult<Done> edit_item(const Subject&, const std::string&, const std::string&) override {
    return forge_error(ForgeError::Kind::refused, "UNWRITTEN");
  }
  ForgeResult<Done> set_status(const Subject&, const CommitStatus&) override {
    return forge_error(ForgeError::Kind::refused, "UNWRITTEN");
  }
  bool is_attachment(const std::string&) const override { return false; }  // UNWRITTEN

  std::vector<Finding> check(const std::vector<std::string>& repositories) override {
    auto visible = find({}).and_then([](const Project& any) {
      return any.main.get("/_apis/git/repositories?api-version=7.1", read_repository_names);
    });
    if (!visible) {
      return {{false, "the token cannot list repositories: " + visible.error().message}};
    }
    if (visible->empty()) {
      return {{false, "the token sees no repository; add its user to a project's Contributors"}};
    }
    visible->resize(std::min(visible->size(), max_checked));
    std::vector<Finding> findings;
    for (const auto& name : repositories.empty() ? *visible : repositories) {
      const auto project = find({.full_name = name});
      findings.push_back(project ? check_repository(*project)
                                 : Finding{false, project.error().message});
    }
    return findings;
  }

 private:
  ForgeResult<Project> find(const RepositoryRef& repository) const {
    return Project::of(settings_, repository);
  }

  // A project alone is enough for a work item, but not for a call about code.
  ForgeResult<Project> find_git(const RepositoryRef& repository) const {
    auto project = find(repository);
    if (project && (project->name.empty() || project->repository.empty())) {
      return forge_error(ForgeError::Kind::absent,
                         "a repository's name must be PROJECT/REPOSITORY");
    }
    return project;
  }

  Forge settings_;
  AccountCache account_;
};

}  // namespace

std::unique_ptr<Api> connect(const Forge& settings) {
  return with_rate_limit(std::make_unique<Azure>(settings));
}

}  // namespace troupe::forges::azure
