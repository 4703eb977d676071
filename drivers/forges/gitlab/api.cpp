#include <algorithm>

#include <fmt/format.h>

#include "drivers/forges/accounts.hpp"
#include "drivers/forges/git_url.hpp"
#include "drivers/forges/gitlab/gitlab.hpp"
#include "drivers/forges/gitlab/listing.hpp"
#include "drivers/forges/proof.hpp"
#include "drivers/forges/rate_limit.hpp"
#include "drivers/forges/rest.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::gitlab {
namespace {

using Kind = ForgeError::Kind;

constexpr std::string_view api_path = "/api/v4";
constexpr int reporter = 20;  // A guest cannot read a private project's code.
constexpr int developer = 30;
constexpr std::size_t max_title_bytes = 255;

std::string site_of(const std::string& url) {
  return url.substr(0, url.size() - (url.ends_with(api_path) ? api_path.size() : 0));
}

std::string path_of(const RepositoryRef& project) {
  return "/projects/" + url_encoded(project.locator.empty() ? project.full_name : project.locator);
}

std::string path_of(const Subject& subject) {
  return fmt::format("{}/{}/{}", path_of(subject.repository),
                     subject.kind == SubjectKind::issue ? "issues" : "merge_requests",
                     subject.number);
}

// GitLab drops carriage returns, and then obeys each line that begins with a slash.
std::string without_quick_actions(std::string_view text) {
  std::string safe;
  bool at_start = true;
  for (const char letter : text) {
    safe += at_start && letter == '/' ? " " : "";
    safe += letter;
    at_start = letter == '\n' || (at_start && letter == '\r');
  }
  return safe;
}

ForgeResult<bool> no_if_absent(const ForgeError& error) {
  return error.kind == Kind::absent ? ForgeResult<bool>(false) : tl::make_unexpected(error);
}

// GitLab lists an expired member until its nightly job has run.
bool has_role(const Field& member, int least) {
  const auto day = [](const std::string& time) { return time.substr(0, time.find('T')); };
  const auto expiry = day(member["expires_at"].text_or_empty());
  return member["access_level"].number() >= least &&
         (!member["state"] || member["state"].text() == "active") &&
         member["membership_state"].text_or_empty() != "awaiting" &&
         (expiry.empty() || expiry > day(format_instant(wall_time())));
}

ForgeResult<bool> is_member(const Rest& rest, const RepositoryRef& project, const Person& person,
                            int least_role) {
  return rest.get(path_of(project) + "/members/all/" + url_encoded(person.id),
                  [&](const Field& member) { return has_role(member, least_role); });
}

ForgeResult<bool> is_developer(const Rest& rest, const RepositoryRef& project,
                               const Person& person) {
  return is_member(rest, project, person, developer)
      .or_else([&](const ForgeError& error) -> ForgeResult<bool> {
        if (error.message.ends_with("Project Not Found")) {
          return forge_error(Kind::denied, fmt::format("the token cannot see {}; make its user a "
                                                       "Developer there",
                                                       project.full_name));
        }
        return no_if_absent(error);
      });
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

// A merge request is `locked` while it is being merged, which may still fail.
PullRequest read_pull(const Field& request) {
  const auto state = request["state"].text();
  const auto ended = state == "merged" ? PullFate::merged : PullFate::closed;
  return {request["iid"].number(), request["web_url"].text(),
          state == "opened" || state == "locked" ? PullFate::open : ended};
}

// Without `in_full`, this returns only Troupe's own notes.
ForgeResult<std::vector<Comment>> read_notes(const Rest& rest, const Subject& subject,
                                             bool in_full) {
  std::vector<Comment> notes;
  const auto collect = [&](const Field& page) {
    for (const auto& note : page.items()) {
      auto body = note["body"].text_or_empty();
      if (!note["system"].flag() && !note["internal"].flag() && !note["confidential"].flag() &&
          (in_full || body.starts_with(mark_start)) && notes.size() < max_thread) {
        notes.push_back({note["id"].id(), read_person(note["author"]), std::move(body),
                         note["created_at"].text_or_empty()});
      }
    }
    return notes.size() < max_thread;
  };
  return rest
      .each_page(path_of(subject) + "/notes?order_by=created_at&sort=desc&per_page=100", collect)
      .map([&] {
        std::ranges::reverse(notes);
        return std::move(notes);
      });
}

Finding check_scopes(const Rest& rest) {
  const auto has_api = rest.get("/personal_access_tokens/self", [](const Field& token) {
    return std::ranges::any_of(token["scopes"].items(),
                               [](const Field& scope) { return scope.text() == "api"; });
  });
  if (!has_api) {
    return {false, "the token's scopes cannot be read: " + has_api.error().message};
  }
  return *has_api ? Finding{true, "the token has the scope api"}
                  : Finding{false, "the token lacks the scope api; make one that has it"};
}

Finding check_project(const Rest& rest, const std::string& name, const Person& user) {
  const auto allowed = is_developer(rest, {.full_name = name}, user);
  if (!allowed) {
    return {false, allowed.error().message};
  }
  return *allowed ? Finding{true, fmt::format("{} may write to {}", user.login, name)}
                  : Finding{false, fmt::format("{} may not write to {}; make it a Developer there",
                                               user.login, name)};
}

ForgeResult<std::vector<std::string>> some_projects(const Rest& rest) {
  return rest.get("/projects?membership=true&simple=true&per_page=5", [](const Field& page) {
    std::vector<std::string> names;
    for (const auto& project : page.items()) {
      names.push_back(project["path_with_namespace"].text());
    }
    return names;
  });
}

class GitLab final : public Api {
 public:
  explicit GitLab(const Forge& settings)
      : site_(site_of(settings.url)), token_(settings.token.value()) {}

  ForgeResult<ForgeEvent> complete(ForgeEvent event) override {
    if (event.actor) {
      const auto bot = is_bot(*event.actor);
      if (!bot) {
        return tl::make_unexpected(bot.error());
      }
      event.actor->is_bot = *bot;
    }
    if (event.subject.kind == SubjectKind::issue || event.head) {
      return event;
    }
    return get(path_of(event.subject), [&](const Field& request) {
      if (request["sha"]) {
        event.head = read_head(request, request["sha"]);
      }
      return event;
    });
  }

  ForgeResult<bool> may_trigger(const Subject& subject, const Person& person) override {
    return rest().and_then(
        [&](const Rest& rest) { return is_developer(rest, subject.repository, person); });
  }

  // A service account may have any name, and neither webhooks nor notes say what a user is.
  ForgeResult<bool> is_bot(const Person& person) override {
    if (person.is_bot) {
      return true;
    }
    const auto read = [](const Field& user) { return user["bot"].flag(); };
    return get("/users/" + url_encoded(person.id), read).or_else(no_if_absent);
  }

  ForgeResult<Remote> remote(const RepositoryRef& repository) override {
    auto url = site_;
    for (const auto segment : reading::split(repository.full_name, '/')) {
      url += "/" + url_encoded(segment);
    }
    return read_token(token_).map([&](const std::string& token) {
      return Remote{url + ".git", basic_authorization("oauth2", token)};
    });
  }

  ForgeResult<Author> account(const RepositoryRef& /*repository*/) override {
    return rest().and_then([&](const Rest& rest) {
      const auto ask = [&] { return rest.get("/user", read_author); };
      return account_.get(rest.secret, ask, "check that the token is valid and has the scope api");
    });
  }

  ForgeResult<std::vector<RepositoryRef>> repositories_of(const std::string& owner) override {
    return rest().and_then([&](const Rest& rest) { return list_projects(rest, owner); });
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
                               {site_, site_in("http_url_to_repo"), site_in("ssh_url_to_repo")}};
    });
  }

  ForgeResult<RepositoryDetails> find_repository(const RepositoryRef& /*root*/,
                                                 const std::vector<std::string>& path) override {
    return details({fmt::format("{}", fmt::join(path, "/"))});
  }

  // Only administrators are told who is an external user, and those cannot read internal projects.
  // So membership is asked for there too.
  ForgeResult<bool> may_read(const RepositoryRef& repository, const Person& person) override {
    return rest().and_then([&](const Rest& rest) {
      return is_member(rest, repository, person, reporter).or_else(no_if_absent);
    });
  }

  ForgeResult<std::vector<Comment>> thread(const Subject& subject) override {
    // An issue may have turned confidential since its event.
    auto confidential = ForgeResult<bool>(false);
    if (subject.kind == SubjectKind::issue) {
      confidential =
          get(path_of(subject), [](const Field& issue) { return issue["confidential"].flag(); });
    }
    return confidential.and_then([&](bool hidden) {
      return rest().and_then([&](const Rest& rest) { return read_notes(rest, subject, !hidden); });
    });
  }

  ForgeResult<std::string> add_comment(const Subject& subject, const std::string& text) override {
    return write_note("POST", path_of(subject) + "/notes", text);
  }

  ForgeResult<std::string> edit_comment(const Subject& subject, const std::string& id,
                                        const std::string& text) override {
    return write_note("PUT", path_of(subject) + "/notes/" + url_encoded(id), text);
  }

  ForgeResult<std::optional<PullRequest>> find_pull(const RepositoryRef& repository,
                                                    const std::string& branch) override {
    std::vector<PullRequest> own;
    const auto search = [&](const Field& page) {
      for (const auto& request : page.items()) {
        const auto source = request["source_project_id"];
        if (source && source.id() == request["target_project_id"].id()) {
          own.push_back(read_pull(request));
        }
      }
      return std::ranges::count(own, PullFate::open, &PullRequest::fate) == 0;
    };
    const auto path = fmt::format(
        "{}/merge_requests?source_branch={}&state=all&order_by=created_at&sort=desc&per_page=100",
        path_of(repository), url_encoded(branch));
    return rest().and_then([&](const Rest& rest) { return rest.each_page(path, search); }).map([&] {
      return best_of(own);
    });
  }

  ForgeResult<PullRequest> open_pull(const RepositoryRef& repository,
                                     const NewPullRequest& order) override {
    const auto title = cut_to((order.draft ? "Draft: " : "") + order.title, max_title_bytes);
    const Json body{{"source_branch", order.branch},
                    {"target_branch", order.base_branch},
                    {"title", title},
                    {"description", without_quick_actions(order.body)}};
    return ask({"POST", path_of(repository) + "/merge_requests", to_text(body)}, read_pull);
  }

  ForgeResult<PullRequest> pull(const RepositoryRef& repository, std::int64_t number) override {
    return get(path_of(Subject{repository, SubjectKind::pull_request, number}), read_pull);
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
    const auto api = rest();
    const auto user = api.and_then([](const Rest& rest) { return rest.get("/user", read_person); });
    if (!user) {
      return {{false, "the token does not work; check it and the url: " + user.error().message}};
    }
    std::vector<Finding> findings{{true, "the token belongs to " + user->login},
                                  check_scopes(*api)};
    const auto names = repositories.empty() ? some_projects(*api) : repositories;
    if (!names) {
      findings.push_back({false, names.error().message});
    } else if (names->empty()) {
      findings.push_back({false, user->login + " is in no project; add it to one as a Developer"});
    } else {
      for (const auto& name : *names) {
        findings.push_back(check_project(*api, name, *user));
      }
    }
    return findings;
  }

 private:
  ForgeResult<Rest> rest() const {
    return read_token(token_).map([&](const std::string& token) {
      return Rest{site_ + std::string(api_path), {{"PRIVATE-TOKEN", token}}, token};
    });
  }

  template <class Read>
  ForgeResult<std::invoke_result_t<Read, Field>> ask(const Call& call, Read read) const {
    return rest().and_then([&](const Rest& rest) { return rest.ask(call, read); });
  }

  template <class Read>
  ForgeResult<std::invoke_result_t<Read, Field>> get(std::string path, Read read) const {
    return ask({.path = std::move(path)}, read);
  }

  ForgeResult<std::string> write_note(std::string method, std::string path,
                                      const std::string& text) const {
    const Json body{{"body", without_quick_actions(text)}};
    return ask({std::move(method), std::move(path), to_text(body)},
               [](const Field& note) { return note["id"].id(); });
  }

  std::string site_;
  SecretRef token_;
  AccountCache account_;
};

}  // namespace

std::unique_ptr<Api> connect(const Forge& settings) {
  return with_rate_limit(std::make_unique<GitLab>(settings));
}

}  // namespace troupe::forges::gitlab
