#include <algorithm>

#include <fmt/core.h>

#include "drivers/forges/accounts.hpp"
#include "drivers/forges/git_url.hpp"
#include "drivers/forges/github/app.hpp"
#include "drivers/forges/github/attachments.hpp"
#include "drivers/forges/github/checks.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "drivers/forges/github/events.hpp"
#include "drivers/forges/github/items.hpp"
#include "drivers/forges/github/listing.hpp"
#include "drivers/forges/github/obstacles.hpp"
#include "drivers/forges/github/polling.hpp"
#include "drivers/forges/github/remarks.hpp"
#include "drivers/forges/github/reviews.hpp"
#include "drivers/forges/github/token_check.hpp"
#include "drivers/forges/github/transfers.hpp"
#include "drivers/forges/proof.hpp"
#include "drivers/forges/rate_limit.hpp"

namespace troupe::forges::github {
namespace {

using namespace std::chrono_literals;
using Kind = ForgeError::Kind;

struct Labelling {
  std::string label;  // The label is empty for any other kind of event.
  std::string actor;
  Instant time;
};

Labelling read_labelling(const Field& event) {
  if (event["event"].text() != "labeled") {
    return {};
  }
  return {event["label"]["name"].text(), event["actor"]["login"].text_or_empty(),
          read_time(event["created_at"])};
}

// A delivery names one label, and its set already has those that were added along with it. Were
// they taken as older, a rule for any one of them would seem to have been true all along.
void discount_labels_added_together(ForgeEvent& event, const std::vector<Labelling>& history) {
  auto& before = *event.labels_before;
  const auto time = time_in(event.identity);
  std::vector<std::string> companions;
  bool passed_own = false;
  for (const auto& [label, actor, at] : history) {
    if (actor != event.actor->login || at < time - 1s || at > time + 2s) {
      continue;
    }
    if (passed_own) {
      companions.push_back(label);
    }
    passed_own |= std::ranges::count(event.labels, label) > std::ranges::count(before, label);
  }
  std::erase_if(before, [&](const auto& label) { return std::ranges::count(companions, label); });
}

// The noreply address is attributed whatever the account's privacy settings are. Its domain is that
// of the site, which for Enterprise is not github.com.
ForgeResult<Author> author_at(const Rest& rest, const std::string& path) {
  const auto read = [](const Field& user) {
    const auto login = user["login"].text();
    const auto site = GitUrl::parse(user["html_url"].text());
    const auto email =
        site ? fmt::format("{}+{}@users.noreply.{}", user["id"].number(), login, site->host) : "";
    return author_of(user["name"].text_or_empty(), login, email);
  };
  return rest.get(path, read);
}

class GitHubApi final : public DialectApi {
 public:
  explicit GitHubApi(const Forge& settings) : settings_(settings) {
    if (settings.app) {
      app_.emplace(settings.url, *settings.app);
    }
  }

  ForgeResult<ForgeEvent> complete(ForgeEvent event) override {
    if (event.review) {
      return in(event.subject.repository,
                [&](const Rest& rest) { return complete_review(rest, event); });
    }
    const auto others = event.labels_before.value_or(Labels()).size();
    if (!event.actor || others == 0 || others >= event.labels.size()) {
      return with_head(std::move(event));
    }
    const auto history = in(event.subject.repository, [&](const Rest& rest) {
      return rest.list(path_of(event.subject) + "/events?per_page=100", read_labelling);
    });
    if (history) {
      discount_labels_added_together(event, *history);
    } else if (history.error().kind != Kind::absent) {
      return failure_of(history);
    }
    return event;
  }

  // git follows no redirect, so it needs a renamed repository's present name. If the API does not
  // tell that, git's own error says more.
  ForgeResult<Remote> remote(const RepositoryRef& repository) override {
    return rest_for(repository).and_then([&](const Rest& rest) -> ForgeResult<Remote> {
      const auto name = present_name(rest, repository);
      if (!name && name.error().kind == Kind::transient) {
        return failure_of(name);
      }
      if (!name && name.error().kind == Kind::denied) {
        drop_cached_token(repository);
      }
      return Remote{
          fmt::format("{}/{}.git", git_root(settings_.url), segments_of(name.value_or(repository))),
          basic_authorization("x-access-token", rest.secret)};
    });
  }

  ForgeResult<Author> account(const RepositoryRef& repository) override {
    if (app_) {
      return account_.get(settings_.app->id, [&] { return bot_account(repository); });
    }
    return rest_for(repository).and_then([&](const Rest& rest) {
      return account_.get(rest.secret, [&] { return author_at(rest, "/user"); });
    });
  }

  ForgeResult<std::vector<RepositoryRef>> repositories_of(const std::string& owner) override {
    const auto has_branches = [&](const RepositoryRef& repository) {
      return in(repository, [&](const Rest& rest) {
        return rest.get(path_of(repository) + "/branches?per_page=1",
                        [](const Field& branches) { return !branches.list().empty(); });
      });
    };
    if (app_) {
      return app_->as_installation_on(owner).and_then(
          [&](const Rest& rest) { return list_installation(rest, owner, has_branches); });
    }
    return in({}, [&](const Rest& rest) { return list_with_token(rest, owner, has_branches); });
  }

  // An App gets no token for a repository on which it is not installed, but any of its tokens reads
  // a public one. The locator then names the repository whose token is borrowed.
  ForgeResult<RepositoryDetails> find_repository(const RepositoryRef& root,
                                                 const std::vector<std::string>& path) override {
    auto found = DialectApi::find_repository(root, path);
    if (!app_ || found || found.error().kind != Kind::denied) {
      return found;
    }
    return details({path[0] + "/" + path[1], root.full_name});
  }

  ForgeResult<std::vector<Comment>> thread(const Subject& subject) override {
    return or_after_transfer(subject, thread_at(subject),
                             [&](const Subject& moved) { return thread_at(moved); });
  }

  ForgeResult<std::string> add_comment(const Subject& subject, const std::string& text) override {
    const auto add = [&](const Subject& place) { return DialectApi::add_comment(place, text); };
    return or_after_transfer(subject, add(subject), add);
  }

  // A transfer gives a comment a new id, so it is found again by its mark.
  ForgeResult<std::string> edit_comment(const Subject& subject, const std::string& id,
                                        const std::string& text) override {
    const auto mark = text.substr(0, text.find('\n'));
    const auto edit_the_copy = [&](const Subject& moved) {
      return thread_at(moved).and_then([&](const std::vector<Comment>& comments) {
        const auto own = std::ranges::find_if(
            comments, [&](const Comment& comment) { return comment.body.starts_with(mark); });
        return own == comments.end() ? forge_error(Kind::absent, "the comment has been deleted")
                                     : DialectApi::edit_comment(moved, own->id, text);
      });
    };
    return or_after_transfer(subject, DialectApi::edit_comment(subject, id, text), edit_the_copy);
  }

  ForgeResult<std::vector<Review>> reviews(const Subject& subject) override {
    const auto path = pull_path(subject.repository, subject.number) + "/reviews?per_page=100";
    return in(subject.repository, [&](const Rest& rest) { return submitted_reviews(rest, path); });
  }

  ForgeResult<std::optional<PullRequest>> find_pull(const RepositoryRef& repository,
                                                    const std::string& branch) override {
    const auto owner = repository.full_name.substr(0, repository.full_name.find('/'));
    std::vector<PullRequest> pulls;
    const auto collect = [&](const Field& page) {
      for (const auto& pull : page.items()) {
        // The filter also lets through a fork that has the same owner.
        if (const auto head = read_head(pull); !head.from_fork && head.branch == branch) {
          pulls.push_back(read_pull(pull));
        }
      }
      return true;
    };
    const auto path = fmt::format("{}/pulls?state=all&per_page=100&head={}", path_of(repository),
                                  url_encoded(owner + ":" + branch));
    return in(repository, [&](const Rest& rest) { return rest.each_page(path, collect); }).map([&] {
      return best_of(pulls);
    });
  }

  ForgeResult<PullRequest> open_pull(const RepositoryRef& repository,
                                     const NewPullRequest& order) override {
    return in(repository, [&](const Rest& rest) {
      auto pull = rest.ask(call_to_open(repository, order), read_pull);
      if (pull || !order.draft || pull.error().kind != Kind::refused ||
          pull.error().message.find("Draft pull requests are not supported") == std::string::npos) {
        return pull;
      }
      const NewPullRequest marked{order.branch, order.base_branch, "[Draft] " + order.title,
                                  order.body};
      return rest.ask(call_to_open(repository, marked), read_pull);
    });
  }

  ForgeResult<std::vector<Item>> items(const RepositoryRef& repository,
                                       const ItemQuery& query) override {
    return in(repository, [&](const Rest& rest) { return list_items(rest, repository, query); });
  }

  ForgeResult<Done> mark_ready(const Subject& pull) override {
    return in(pull.repository, [&](const Rest& rest) { return end_draft(rest, pull); });
  }

  ForgeResult<Done> change_labels(const Subject& subject, const std::vector<std::string>& add,
                                  const std::vector<std::string>& remove) override {
    return in(subject.repository,
              [&](const Rest& rest) { return edit_labels(rest, subject, add, remove); });
  }

  ForgeResult<Done> submit_review(const Subject& pull, const NewReview& review) override {
    return in(pull.repository, [&](const Rest& rest) { return post_review(rest, pull, review); });
  }

  ForgeResult<Done> reply(const Subject& pull, const Comment& remark,
                          const std::string& text) override {
    return in(pull.repository,
              [&](const Rest& rest) { return post_reply(rest, pull, remark, text); });
  }

  ForgeResult<bool> resolve(const Subject& pull, const Comment& remark) override {
    return in(pull.repository,
              [&](const Rest& rest) { return resolve_thread(rest, pull, remark); });
  }

  ForgeResult<std::vector<CiCheck>> checks(const RepositoryRef& repository,
                                           const std::string& commit) override {
    return in(repository, [&](const Rest& rest) { return list_checks(rest, repository, commit); });
  }

  ForgeResult<std::string> check_log(const RepositoryRef& repository,
                                     const CiCheck& check) override {
    return in(repository,
              [&](const Rest& rest) { return read_check_log(rest, repository, check); });
  }

  ForgeResult<std::optional<Person>> pusher_of(const Item& pull) override {
    return in(pull.subject.repository, [&](const Rest& rest) { return find_pusher(rest, pull); });
  }

  bool is_attachment(const std::string& address) const override {
    return find_attachment(address, configured_site()).has_value();
  }

  ForgeResult<std::string> download(const Subject& subject, const std::string& address,
                                    Credentials credentials) override {
    const auto file = find_attachment(address, configured_site()).value();
    return in(subject.repository, [&](const Rest& rest) {
      return download_attachment(rest, subject.repository, file, credentials);
    });
  }

  ForgeResult<std::vector<Update>> updates(const RepositoryRef& repository,
                                           Instant since) override {
    return in(repository, [&](const Rest& rest) { return list_updates(rest, repository, since); });
  }

  ForgeResult<Timeline> timeline(const Update& update) override {
    return in(update.subject.repository,
              [&](const Rest& rest) { return read_timeline(rest, update); });
  }

  std::vector<Finding> obstacles(const Rehearsal& rehearsal) override {
    const auto rest = rest_for(rehearsal.repository);
    if (!rest) {
      return {};  // `check` reports this.
    }
    auto findings = check_rulesets(*rest, rehearsal);
    if (!rehearsal.webhook_path.empty()) {
      auto hook = app_ ? app_->with_jwt().map(check_app_hook).value_or(std::nullopt)
                       : check_repository_hooks(*rest, rehearsal);
      if (hook) {
        findings.push_back(std::move(*hook));
      }
    }
    return findings;
  }

  std::vector<Finding> check(const std::vector<std::string>& repositories) override {
    if (app_) {
      return app_->check(repositories);
    }
    const auto rest = rest_for({});
    return rest ? check_token(*rest, repositories)
                : std::vector<Finding>{{false, rest.error().message}};
  }

 private:
  static RepositoryRef token_holder(const RepositoryRef& repository) {
    return {repository.locator.empty() ? repository.full_name : repository.locator};
  }

  ForgeResult<std::vector<Comment>> thread_at(const Subject& subject) {
    return in(subject.repository, [&](const Rest& rest) {
      auto comments = rest.list(path_of(subject) + "/comments?per_page=100", read_comment);
      if (!comments || subject.kind == SubjectKind::issue) {
        return comments;
      }
      auto remarks = list_remarks(rest, subject);
      if (!remarks) {
        return remarks.error().kind == Kind::absent ? comments : remarks;
      }
      return with_resolutions(rest, subject, std::move(*remarks))
          .map([&](std::vector<Comment> placed) {
            return merged_by_time(std::move(*comments), std::move(placed));
          });
    });
  }

  // If a call has found nothing because the issue was transferred, this makes it at the new place.
  // An App's token for the old repository cannot see that place.
  template <class T, class Retry>
  ForgeResult<T> or_after_transfer(const Subject& subject, ForgeResult<T> result, Retry retry) {
    if (result || result.error().kind != Kind::absent || subject.kind != SubjectKind::issue) {
      return result;
    }
    const auto place =
        (app_ ? app_->as_reader_of_issues(subject.repository) : rest_for(subject.repository))
            .and_then([&](const Rest& rest) { return present_place(rest, subject); });
    if (!place && place.error().kind == Kind::transient) {
      return failure_of(place);
    }
    return place && *place != subject ? retry(*place) : result;
  }

  ForgeResult<Author> bot_account(const RepositoryRef& repository) {
    return app_->bot_login().and_then([&](const std::string& login) {
      const auto ask = [&](const Rest& rest) {
        return author_at(rest, "/users/" + url_encoded(login));
      };
      return repository.full_name.empty() ? app_->as_any_installation().and_then(ask)
                                          : in(repository, ask);
    });
  }

  std::string configured_site() const override { return git_root(settings_.url); }

  Visibility read_visibility(const Field& repository) const override {
    if (repository["visibility"].text_or_empty() == "internal") {
      return Visibility::signed_in;
    }
    return repository["private"] && !repository["private"].flag() ? Visibility::everyone
                                                                  : Visibility::members;
  }

  ForgeResult<Rest> rest_for(const RepositoryRef& repository) override {
    if (app_) {
      return app_->as_installation_for(token_holder(repository));
    }
    return read_token(*settings_.token).map([&](const std::string& token) {
      return rest_with(settings_.url, token);
    });
  }

  // A cached token may have been revoked, or be older than a permission that the App was given.
  void drop_cached_token(const RepositoryRef& repository) override {
    if (app_) {
      app_->forget(token_holder(repository));
    }
  }

  std::string advice_for_denied_lookup(const RepositoryRef& repository) const override {
    return "the token must be valid, and have write access to " + repository.full_name;
  }

  Forge settings_;
  std::optional<App> app_;
  AccountCache account_;
};

std::unique_ptr<Api> connect(const Forge& settings) {
  return with_rate_limit(std::make_unique<GitHubApi>(settings));
}

// A token without a scope can read the public profile.
OAuthEndpoints oauth(const Forge& settings) {
  const auto root = git_root(settings.url) + "/login/oauth";
  return {root + "/authorize", root + "/access_token", settings.url + "/user"};
}

}  // namespace

extern const Driver driver{.open = open,
                           .read = read,
                           .as_delivered = with_webhook_names,
                           .connect = connect,
                           .closing_words = closing_words,
                           .max_comment_bytes = max_body_bytes,
                           .max_pull_body_bytes = max_body_bytes,
                           .lag = longest_lag,
                           .oauth = oauth};

}  // namespace troupe::forges::github
