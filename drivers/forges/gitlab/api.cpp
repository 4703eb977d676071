#include <functional>
#include <type_traits>
#include <utility>

#include <fmt/format.h>

#include "drivers/forges/accounts.hpp"
#include "drivers/forges/git_url.hpp"
#include "drivers/forges/gitlab/checks.hpp"
#include "drivers/forges/gitlab/discussions.hpp"
#include "drivers/forges/gitlab/gitlab.hpp"
#include "drivers/forges/gitlab/items.hpp"
#include "drivers/forges/gitlab/listing.hpp"
#include "drivers/forges/gitlab/members.hpp"
#include "drivers/forges/gitlab/obstacles.hpp"
#include "drivers/forges/gitlab/paths.hpp"
#include "drivers/forges/gitlab/pipelines.hpp"
#include "drivers/forges/gitlab/polling.hpp"
#include "drivers/forges/gitlab/reviews.hpp"
#include "drivers/forges/gitlab/system_notes.hpp"
#include "drivers/forges/gitlab/token_check.hpp"
#include "drivers/forges/gitlab/uploads.hpp"
#include "drivers/forges/proof.hpp"
#include "drivers/forges/rate_limit.hpp"
#include "drivers/forges/rest.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::gitlab {
namespace {

using Kind = ForgeError::Kind;

constexpr std::string_view api_path = "/api/v4";

std::string site_of(const std::string& url) {
  return url.substr(0, url.size() - (url.ends_with(api_path) ? api_path.size() : 0));
}

// A project that everyone sees may still keep its code for its members.
Visibility read_visibility(const Field& project) {
  const auto level = project["visibility"].text_or_empty();
  const auto code = project["repository_access_level"].text_or_empty();
  if ((level != "public" && level != "internal") || (!code.empty() && code != "enabled")) {
    return Visibility::members;
  }
  return level == "public" ? Visibility::everyone : Visibility::signed_in;
}

// `commit_email` is the address that the user chose for commits, which may be the private one.
Author read_author(const Field& user) {
  const auto chosen = user["commit_email"].text_or_empty();
  return author_of(user["name"].text_or_empty(), user["username"].text(),
                   chosen.empty() ? user["email"].text_or_empty() : chosen);
}

// After a renaming, the old path leads to the project only until another one takes it.
ForgeResult<std::string> present_path(const Rest& rest, const RepositoryRef& project) {
  if (project.locator.empty()) {
    return project.full_name;
  }
  return rest.get(path_of(project),
                  [](const Field& fields) { return fields["path_with_namespace"].text(); });
}

// An event names no head while GitLab is still making the merge request's diff.
ForgeResult<ForgeEvent> with_head(const Rest& rest, ForgeEvent event) {
  if (event.head) {
    return event;
  }
  return get_item(rest, event.subject).map([&](const Item& request) {
    event.head = request.head;
    return std::move(event);
  });
}

class GitLab final : public Api {
 public:
  explicit GitLab(const Forge& settings)
      : site_(site_of(settings.url)), token_(settings.token.value()) {}

  ForgeResult<ForgeEvent> complete(ForgeEvent event) override {
    if (event.type == EventType::ci) {
      return event.has_subject() ? call(with_tested_commit, event) : event;
    }
    if (event.actor) {
      const auto bot = is_bot(*event.actor);
      if (!bot) {
        return tl::make_unexpected(bot.error());
      }
      event.actor->is_bot = *bot;
    }
    if (event.subject.kind == SubjectKind::issue) {
      return event;
    }
    return call(with_head, event).and_then([&](const ForgeEvent& headed) {
      if (headed.comment) {
        return call(with_review, headed);
      }
      return headed.review ? call(with_time_of_verdict, headed) : headed;
    });
  }

  ForgeResult<bool> may_trigger(const Subject& subject, const Person& person) override {
    return call(role_of, subject.repository, person).map([](auto role) {
      return role >= developer;
    });
  }

  ForgeResult<bool> is_bot(const Person& person) override {
    return rest().and_then([&](const Rest& rest) { return bots_.is_bot(rest, person); });
  }

  ForgeResult<Remote> remote(const RepositoryRef& repository) override {
    return rest().and_then([&](const Rest& rest) {
      return present_path(rest, repository).map([&](const std::string& path) {
        auto url = site_;
        for (const auto segment : reading::split(path, '/')) {
          url += "/" + url_encoded(segment);
        }
        return Remote{url + ".git", basic_authorization("oauth2", rest.secret)};
      });
    });
  }

  ForgeResult<Author> account(const RepositoryRef& /*repository*/) override {
    return rest().and_then([&](const Rest& rest) {
      const auto ask = [&] { return rest.get("/user", read_author); };
      return account_.get(rest.secret, ask, "check that the token is valid and has the scope api");
    });
  }

  ForgeResult<std::vector<RepositoryRef>> repositories_of(const std::string& owner) override {
    return call(list_projects, owner);
  }

  ForgeResult<RepositoryDetails> details(const RepositoryRef& repository) override {
    // The API would take a single number for a project's id.
    if (repository.locator.empty() && repository.full_name.find('/') == std::string::npos) {
      return forge_error(Kind::absent, "a project's path must be GROUP/NAME");
    }
    return get(path_of(repository), [&](const Field& project) {
      const auto name = project["path_with_namespace"].text();
      const auto site_in = [&](std::string_view key) {
        return without_segments(project[key].text_or_empty(), reading::split(name, '/').size());
      };
      return RepositoryDetails{{name, project["id"].id()},
                               read_visibility(project),
                               {site_, site_in("http_url_to_repo"), site_in("ssh_url_to_repo")},
                               project["id"].id()};
    });
  }

  ForgeResult<RepositoryDetails> find_repository(const RepositoryRef& /*root*/,
                                                 const std::vector<std::string>& path) override {
    return details({fmt::format("{}", fmt::join(path, "/"))});
  }

  // Only administrators are told who is an external user, and those cannot read internal projects.
  // So membership is asked for there too.
  ForgeResult<bool> may_read(const RepositoryRef& repository, const Person& person) override {
    return call(role_of, repository, person).map([](auto role) { return role >= reporter; });
  }

  ForgeResult<std::vector<Comment>> thread(const Subject& subject) override {
    return call(read_thread, subject);
  }

  ForgeResult<Item> item(const Subject& subject) override { return call(get_item, subject); }

  ForgeResult<std::vector<Item>> items(const RepositoryRef& repository,
                                       const ItemQuery& query) override {
    return call(list_items, repository, query);
  }

  ForgeResult<Item> open_issue(const RepositoryRef& repository, const std::string& title,
                               const std::string& body) override {
    return write(create_issue, repository, title, body);
  }

  ForgeResult<Done> edit_item(const Subject& subject, const std::string& title,
                              const std::string& body) override {
    return write(rewrite_item, subject, title, body);
  }

  ForgeResult<Done> change_labels(const Subject& subject, const std::vector<std::string>& add,
                                  const std::vector<std::string>& remove) override {
    return write(edit_labels, subject, add, remove);
  }

  ForgeResult<Done> submit_review(const Subject& pull, const NewReview& review) override {
    return write(post_review, pull, review);
  }

  ForgeResult<Done> reply(const Subject& pull, const Comment& remark,
                          const std::string& text) override {
    return write(post_reply, pull, remark, text);
  }

  ForgeResult<bool> resolve(const Subject& pull, const Comment& remark) override {
    return write(resolve_discussion, pull, remark);
  }

  ForgeResult<Done> set_status(const Subject& pull, const CommitStatus& status) override {
    return write(post_status, pull, status);
  }

  ForgeResult<std::vector<CiCheck>> checks(const RepositoryRef& repository,
                                           const std::string& commit) override {
    return call(list_checks, repository, commit);
  }

  ForgeResult<std::string> check_log(const RepositoryRef& repository,
                                     const CiCheck& check) override {
    return call(read_job_log, repository, check);
  }

  ForgeResult<std::optional<Person>> pusher_of(const Item& pull) override {
    return call(find_pusher, pull);
  }

  bool is_attachment(const std::string& address) const override {
    return upload_path(address).has_value();
  }

  // The API serves a public project's uploads without a token too.
  ForgeResult<std::string> download(const Subject& subject, const std::string& address,
                                    Credentials credentials) override {
    return call(&Rest::download, path_of(subject.repository) + upload_path(address).value(),
                credentials);
  }

  ForgeResult<std::string> add_comment(const Subject& subject, const std::string& text) override {
    return write(post_note, subject, text);
  }

  ForgeResult<std::string> edit_comment(const Subject& subject, const std::string& id,
                                        const std::string& text) override {
    return write(rewrite_note, subject, id, text);
  }

  ForgeResult<std::optional<PullRequest>> find_pull(const RepositoryRef& repository,
                                                    const std::string& branch) override {
    return call(find_request, repository, branch);
  }

  ForgeResult<PullRequest> open_pull(const RepositoryRef& repository,
                                     const NewPullRequest& order) override {
    return write(create_request, repository, order);
  }

  ForgeResult<PullRequest> pull(const RepositoryRef& repository, std::int64_t number) override {
    return call(get_request, Subject{repository, SubjectKind::pull_request, number});
  }

  ForgeResult<std::vector<Update>> updates(const RepositoryRef& repository,
                                           Instant since) override {
    return call(list_updates, repository, since);
  }

  ForgeResult<Timeline> timeline(const Update& update) override {
    return rest().and_then([&](const Rest& rest) { return read_timeline(rest, update, bots_); });
  }

  std::vector<Finding> check(const std::vector<std::string>& repositories) override {
    const auto api = rest();
    return api ? check_token(*api, repositories) : std::vector{Finding{false, api.error().message}};
  }

  // `check` reports a token that cannot be read.
  std::vector<Finding> obstacles(const Rehearsal& rehearsal) override {
    const auto api = rest();
    return api ? find_obstacles(*api, rehearsal) : std::vector<Finding>();
  }

 private:
  ForgeResult<Rest> rest() const {
    return read_token(token_).map([&](const std::string& token) {
      return Rest{site_ + std::string(api_path), {{"PRIVATE-TOKEN", token}}, token};
    });
  }

  // Calls a function whose first parameter is a client, with the current token.
  template <class Work, class... Arguments>
  std::invoke_result_t<Work, const Rest&, const Arguments&...> call(
      Work work, const Arguments&... arguments) const {
    return rest().and_then([&](const Rest& rest) { return std::invoke(work, rest, arguments...); });
  }

  // GitLab redirects only reads from a project's old path, so a write is repeated by its number.
  template <class Work, class Target, class... Arguments>
  std::invoke_result_t<Work, const Rest&, const Target&, const Arguments&...> write(
      Work work, Target target, const Arguments&... arguments) {
    auto result = call(work, target, arguments...);
    if (result || !result.error().message.ends_with("not allowed for moved projects")) {
      return result;
    }
    return details(project_of(target)).and_then([&](const RepositoryDetails& moved) {
      project_of(target).locator = moved.repository.locator;
      return call(work, target, arguments...);
    });
  }

  static RepositoryRef& project_of(RepositoryRef& project) { return project; }
  static RepositoryRef& project_of(Subject& subject) { return subject.repository; }

  template <class Read>
  ForgeResult<std::invoke_result_t<Read, Field>> get(const std::string& path, Read read) const {
    return rest().and_then([&](const Rest& rest) { return rest.get(path, read); });
  }

  std::string site_;
  SecretRef token_;
  AccountCache account_;
  KnownBots bots_;
};

}  // namespace

OAuthEndpoints oauth(const Forge& settings) {
  const auto site = site_of(settings.url);
  return {site + "/oauth/authorize", site + "/oauth/token", site + std::string(api_path) + "/user",
          "read_user", "username"};
}

std::unique_ptr<Api> connect(const Forge& settings) {
  return with_rate_limit(std::make_unique<GitLab>(settings));
}

}  // namespace troupe::forges::gitlab
