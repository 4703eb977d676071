#include <algorithm>
#include <type_traits>

#include <fmt/core.h>

#include "drivers/forges/accounts.hpp"
#include "drivers/forges/azure/attachments.hpp"
#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/checks.hpp"
#include "drivers/forges/azure/checkup.hpp"
#include "drivers/forges/azure/iterations.hpp"
#include "drivers/forges/azure/lookups.hpp"
#include "drivers/forges/azure/moves.hpp"
#include "drivers/forges/azure/polling.hpp"
#include "drivers/forges/azure/pull_tracker.hpp"
#include "drivers/forges/azure/pull_updates.hpp"
#include "drivers/forges/azure/pulls.hpp"
#include "drivers/forges/azure/threads.hpp"
#include "drivers/forges/azure/work_items.hpp"
#include "drivers/forges/git_url.hpp"
#include "drivers/forges/rate_limit.hpp"

namespace troupe::forges::azure {
namespace {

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

bool is_work_item(const Subject& subject) { return subject.kind == SubjectKind::issue; }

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
    // Unless the lookup is worth another try, git says best what is wrong with the repository.
    return find_git(repository).and_then([&](const Project& project) -> ForgeResult<Remote> {
      const auto located = ids_.locate(project);
      if (!located && located.error().kind == ForgeError::Kind::transient) {
        return failure_of(located);
      }
      return Remote{located.value_or(project).repository_url(), project.authorization};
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
    return within(repository, [](const Project& project) {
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
    return is_work_item(subject) ? in_discussion(subject, work_item_comments)
                                 : about(subject, pull_comments);
  }

  ForgeResult<std::vector<Review>> reviews(const Subject& subject) override {
    return about(subject, list_votes);
  }

  ForgeResult<Item> item(const Subject& subject) override {
    return about(subject, is_work_item(subject) ? get_work_item : get_pull_item);
  }

  ForgeResult<std::vector<Item>> items(const RepositoryRef& repository,
                                       const ItemQuery& query) override {
    return query.kind == SubjectKind::issue ? within(repository, list_work_items, repository, query)
                                            : within(repository, list_pulls, repository, query);
  }

  Subject issue_in(const RepositoryRef& repository, std::int64_t number) const override {
    return work_item_in(repository, number);
  }

  ForgeResult<Item> open_issue(const RepositoryRef& repository, const std::string& title,
                               const std::string& body) override {
    return within(repository, create_work_item, repository, title, body);
  }

  ForgeResult<Done> edit_item(const Subject& subject, const std::string& title,
                              const std::string& body) override {
    return about(subject, is_work_item(subject) ? edit_work_item : edit_pull, title, body);
  }

  ForgeResult<Done> mark_ready(const Subject& pull) override { return about(pull, publish_draft); }

  ForgeResult<Done> change_labels(const Subject& subject, const std::vector<std::string>& add,
                                  const std::vector<std::string>& remove) override {
    // A name with a separator would become several tags, which the rule may not allow.
    for (const auto& label : add) {
      if (label.find_first_of(";,") != std::string::npos) {
        return forge_error(ForgeError::Kind::refused,
                           fmt::format("the tag '{}' has a semicolon or a comma", label));
      }
    }
    return about(subject, is_work_item(subject) ? change_tags : change_pull_labels, add, remove);
  }

  ForgeResult<Done> submit_review(const Subject& subject, const NewReview& review) override {
    return about(subject, post_review, review);
  }

  ForgeResult<Done> reply(const Subject& subject, const Comment& remark,
                          const std::string& text) override {
    return about(subject, reply_in_thread, remark.id, text);
  }

  ForgeResult<bool> resolve(const Subject& subject, const Comment& remark) override {
    return about(subject, resolve_thread, remark.id).map([](Done) { return true; });
  }

  ForgeResult<Done> set_status(const Subject& subject, const CommitStatus& status) override {
    return about(subject, post_status, status);
  }

  ForgeResult<std::vector<CiCheck>> checks(const RepositoryRef& repository,
                                           const std::string& commit) override {
    return within(repository, list_checks, repository, commit);
  }

  ForgeResult<std::string> check_log(const RepositoryRef& repository,
                                     const CiCheck& failed) override {
    return within(repository, read_build_log, failed.log_id);
  }

  ForgeResult<std::optional<Person>> pusher_of(const Item& found) override {
    return about(found.subject, find_pusher, found.head.value().commit);
  }

  bool is_attachment(const std::string& address) const override {
    return attachment_path(settings_.url, address).has_value();
  }

  ForgeResult<std::string> download(const Subject& subject, const std::string& address,
                                    Credentials credentials) override {
    const auto path = attachment_path(settings_.url, address);
    if (!path) {
      return forge_error(ForgeError::Kind::refused, "the address is not that of an attachment");
    }
    return find(subject.repository).and_then([&](const Project& project) {
      return project.main.download(project.path() + *path, credentials);
    });
  }

  ForgeResult<std::string> add_comment(const Subject& subject, const std::string& text) override {
    return is_work_item(subject) ? in_discussion(subject, comment_on_work_item, text)
                                 : about(subject, start_thread, text);
  }

  ForgeResult<std::string> edit_comment(const Subject& subject, const std::string& id,
                                        const std::string& text) override {
    return is_work_item(subject) ? in_discussion(subject, edit_work_item_comment, id, text)
                                 : about(subject, edit_in_thread, id, text);
  }

  ForgeResult<std::optional<PullRequest>> find_pull(const RepositoryRef& repository,
                                                    const std::string& branch) override {
    return within(repository, newest_pull, branch);
  }

  ForgeResult<PullRequest> open_pull(const RepositoryRef& repository,
                                     const NewPullRequest& order) override {
    return within(repository, create_pull, order);
  }

  ForgeResult<PullRequest> pull(const RepositoryRef& repository, std::int64_t number) override {
    return within(repository, get_pull, Subject{repository, SubjectKind::pull_request, number});
  }

  ForgeResult<std::vector<Update>> updates(const RepositoryRef& repository,
                                           Instant since) override {
    return find(repository).and_then([&](const Project& project) {
      return project.repository.empty() ? updated_work_items(project, since)
                                        : pulls_.updates(project, since);
    });
  }

  ForgeResult<Timeline> timeline(const Update& update) override {
    return about(update.subject, is_work_item(update.subject) ? work_item_timeline : pull_timeline);
  }

  std::vector<Finding> check(const std::vector<std::string>& repositories) override {
    return check_token(settings_, repositories);
  }

  std::vector<Finding> obstacles(const Rehearsal& rehearsal) override {
    const auto project = find_git(rehearsal.repository);
    return project ? find_obstacles(*project, rehearsal) : std::vector<Finding>();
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

  template <class Job>
  std::invoke_result_t<Job, const Project&> under_either_name(const Project& project, Job job) {
    return here_or_moved(project, job, [&](const Project& old) { return ids_.after_rename(old); });
  }

  // These three call `job` with the project first. The last two pass the subject next.
  template <class Job, class... Arguments>
  std::invoke_result_t<Job, const Project&, const Arguments&...> within(
      const RepositoryRef& repository, Job job, const Arguments&... arguments) {
    return find_git(repository).and_then([&](const Project& project) {
      return under_either_name(project, [&](const Project& it) { return job(it, arguments...); });
    });
  }

  template <class Job, class... Arguments>
  std::invoke_result_t<Job, const Project&, const Subject&, const Arguments&...> about(
      const Subject& subject, Job job, const Arguments&... arguments) {
    const auto work = [&](const Project& project) { return job(project, subject, arguments...); };
    return find(subject.repository).and_then([&](const Project& project) {
      return is_work_item(subject) ? work(project) : under_either_name(project, work);
    });
  }

  // A run's status comment goes with its work item to another project.
  template <class Job, class... Arguments>
  std::invoke_result_t<Job, const Project&, const Subject&, const Arguments&...> in_discussion(
      const Subject& work_item, Job job, const Arguments&... arguments) const {
    return find(work_item.repository).and_then([&](const Project& project) {
      return here_or_moved(
          project, [&](const Project& it) { return job(it, work_item, arguments...); },
          [&](const Project& old) { return after_move(old, work_item); });
    });
  }

  Forge settings_;
  AccountCache account_;
  RepositoryIds ids_;
  PullTracker pulls_;
};

}  // namespace

std::unique_ptr<Api> connect(const Forge& settings) {
  return with_rate_limit(std::make_unique<Azure>(settings));
}

}  // namespace troupe::forges::azure
