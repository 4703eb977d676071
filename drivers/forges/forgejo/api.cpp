#include <algorithm>
#include <mutex>

#include <fmt/core.h>

#include "drivers/forges/accounts.hpp"
#include "drivers/forges/forgejo/checks.hpp"
#include "drivers/forges/forgejo/events.hpp"
#include "drivers/forges/forgejo/items.hpp"
#include "drivers/forges/forgejo/label_history.hpp"
#include "drivers/forges/forgejo/listing.hpp"
#include "drivers/forges/forgejo/polling.hpp"
#include "drivers/forges/forgejo/reviews.hpp"
#include "drivers/forges/forgejo/token_check.hpp"
#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "drivers/forges/proof.hpp"
#include "drivers/forges/rate_limit.hpp"

namespace troupe::forges::forgejo {
namespace {

using github::path_of;
using Kind = ForgeError::Kind;

constexpr std::size_t max_body_bytes = 65'535;  // The forge itself sets no limit.
constexpr int closed_pages = 4;

ForgeResult<std::vector<LabelChange>> label_history(const Rest& rest, const Subject& subject) {
  std::vector<LabelChange> history;
  const auto collect = [&](const Field& entry) {
    if (entry["type"].text() == "label" && entry["label"]) {
      history.push_back({.id = entry["id"].number(),
                         .label = entry["label"]["name"].text(),
                         .added = entry["body"].text_or_empty() == "1",
                         .actor = entry["user"] ? entry["user"]["id"].id() : "",
                         .time = github::read_time(entry["created_at"])});
    }
  };
  return each_timeline_entry(rest, subject, collect).map([&] { return std::move(history); });
}

class ForgejoApi final : public github::DialectApi {
 public:
  explicit ForgejoApi(Forge settings) : settings_(std::move(settings)) {}

  ForgeResult<ForgeEvent> complete(ForgeEvent event) override {
    if (event.started_check) {
      logs_.remember(event.subject.repository, *event.started_check);
      return event;
    }
    if (event.review) {
      return event.review->id.empty() ? with_review_id(std::move(event)) : event;
    }
    if (event.change == SubjectChange::assigned && event.assignees.size() > 1) {
      return in(event.subject.repository,
                [&](const Rest& rest) { return with_new_assignees(rest, event); });
    }
    if (event.action != "label_updated" || !event.actor) {
      return with_head(std::move(event));
    }
    const auto& subject = event.subject;
    const auto history = or_absent(subject, in(subject.repository, [&](const Rest& rest) {
                                     return label_history(rest, subject);
                                   }));
    if (history) {
      const std::scoped_lock lock(mutex_);
      acts_.place(event, *history);
    } else if (history.error().kind != Kind::absent) {
      return failure_of(history);
    }
    return event;
  }

  // git follows no redirect, so the forge is asked whether the repository has been renamed.
  ForgeResult<Remote> remote(const RepositoryRef& asked) override {
    const auto found = details(asked);
    if (!found && found.error().kind == Kind::transient) {
      return failure_of(found);
    }
    const auto& repository = found ? found->repository : asked;
    return read_token(*settings_.token).map([&](const std::string& token) {
      return Remote{fmt::format("{}/{}.git", settings_.url, github::segments_of(repository)),
                    basic_authorization("troupe", token)};  // The forge ignores the user.
    });
  }

  ForgeResult<Author> account(const RepositoryRef& repository) override {
    return in(repository, [&](const Rest& rest) {
      const auto ask = [&] { return token_account(rest, repository); };
      return account_.get(rest.secret, ask, "give the token the scope read:user");
    });
  }

  ForgeResult<std::vector<RepositoryRef>> repositories_of(const std::string& owner) override {
    return in({}, [&](const Rest& rest) { return list_repositories(rest, owner); });
  }

  ForgeResult<std::vector<Review>> reviews(const Subject& pull) override {
    return in(pull.repository, [&](const Rest& rest) { return list_reviews(rest, pull); });
  }

  ForgeResult<std::vector<Comment>> thread(const Subject& subject) override {
    return or_absent(subject, in(subject.repository, [&](const Rest& rest) {
                       auto comments =
                           rest.list(path_of(subject) + "/comments", github::read_comment);
                       if (!comments || subject.kind == SubjectKind::issue) {
                         return comments;
                       }
                       return list_remarks(rest, subject).map([&](std::vector<Comment> remarks) {
                         return merged_by_time(std::move(*comments), std::move(remarks));
                       });
                     }));
  }

  // Only the view of a pull request as an issue lists its attachments.
  ForgeResult<Item> item(const Subject& subject) override {
    auto found = DialectApi::item(subject);
    if (!found || subject.kind == SubjectKind::issue) {
      return found;
    }
    return in(subject.repository, [&](const Rest& rest) {
      return rest.get(path_of(subject), [&](const Field& issue) {
        found->attachments = github::read_assets(issue);
        return std::move(*found);
      });
    });
  }

  ForgeResult<std::vector<Item>> items(const RepositoryRef& repository,
                                       const ItemQuery& query) override {
    return in(repository, [&](const Rest& rest) { return list_items(rest, repository, query); });
  }

  ForgeResult<std::vector<Update>> updates(const RepositoryRef& repository,
                                           Instant since) override {
    return in(repository, [&](const Rest& rest) { return list_updates(rest, repository, since); });
  }

  ForgeResult<Timeline> timeline(const Update& update) override {
    return or_absent(update.subject, in(update.subject.repository, [&](const Rest& rest) {
                       return read_timeline(rest, update);
                     }));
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
              [&](const Rest& rest) { return resolve_remark(rest, pull, remark); });
  }

  ForgeResult<std::vector<CiCheck>> checks(const RepositoryRef& repository,
                                           const std::string& commit) override {
    return in(repository,
              [&](const Rest& rest) { return list_statuses(rest, repository, commit); });
  }

  ForgeResult<std::string> check_log(const RepositoryRef& repository,
                                     const CiCheck& check) override {
    return in(repository, [&](const Rest& rest) { return logs_.read(rest, repository, check); });
  }

  ForgeResult<std::optional<Person>> pusher_of(const Item& pull) override {
    return in(pull.subject.repository, [&](const Rest& rest) { return find_pusher(rest, pull); });
  }

  bool is_attachment(const std::string& address) const override {
    return attachment_id(address).has_value();
  }

  ForgeResult<std::string> download(const Subject& subject, const std::string& address,
                                    Credentials credentials) override {
    return in(subject.repository, [&](Rest rest) {
      rest.root = settings_.url;
      return rest.download("/attachments/" + attachment_id(address).value(), credentials);
    });
  }

  ForgeResult<std::string> add_comment(const Subject& subject, const std::string& text) override {
    return or_absent(subject, DialectApi::add_comment(subject, text));
  }

  // The list of pull requests is slow and cannot be filtered by branch, so only the open ones are
  // all read.
  ForgeResult<std::optional<PullRequest>> find_pull(const RepositoryRef& repository,
                                                    const std::string& branch) override {
    std::vector<PullRequest> pulls;
    const auto collect = [&](const Field& page) {
      for (const auto& pull : page.items()) {
        // Unlike `ref`, the label outlives the branch.
        if (pull["head"]["label"].text_or_empty() == branch &&
            pull["head"]["repo_id"].number() == pull["base"]["repo_id"].number()) {
          pulls.push_back(github::read_pull(pull));
        }
      }
      return pulls.empty();
    };
    const auto path = path_of(repository) + "/pulls?limit=50&state=";
    return in(repository,
              [&](const Rest& rest) {
                auto done = rest.each_page(path + "open", collect);
                if (!done || !pulls.empty()) {
                  return done;
                }
                int pages = 0;
                return rest.each_page(path + "closed&sort=recentupdate", [&](const Field& page) {
                  return collect(page) && ++pages < closed_pages;
                });
              })
        .map([&] { return best_of(pulls); });
  }

  ForgeResult<PullRequest> open_pull(const RepositoryRef& repository,
                                     const NewPullRequest& order) override {
    const auto title = (order.draft ? "WIP: " : "") + order.title;  // The prefix makes a draft.
    const auto call =
        github::call_to_open(repository, {order.branch, order.base_branch, title, order.body});
    return in(repository, [&](const Rest& rest) { return rest.ask(call, github::read_pull); });
  }

  std::vector<Finding> check(const std::vector<std::string>& repositories) override {
    const auto rest = rest_for({});
    if (!rest) {
      return {{false, rest.error().message}};
    }
    return check_token(*rest, repositories);
  }

  std::vector<Finding> obstacles(const Rehearsal& rehearsal) override {
    const auto rest = rest_for({});
    return rest ? find_obstacles(*rest, rehearsal) : std::vector<Finding>();
  }

 private:
  ForgeResult<Rest> rest_for(const RepositoryRef& /*repository*/) override {
    return read_token(*settings_.token).map([&](const std::string& token) {
      return Rest{settings_.url + "/api/v1", {{"Authorization", "token " + token}}, token};
    });
  }

  // The delivery may be for any review that looks the same, and is not older than the pull
  // request's last update in the payload.
  ForgeResult<ForgeEvent> with_review_id(ForgeEvent event) {
    return reviews(event.subject).and_then([&](std::vector<Review> all) -> ForgeResult<ForgeEvent> {
      const auto& sent = event.review.value();
      std::erase_if(all, [&](const Review& review) {
        return review.author.id != sent.author.id || review.state != sent.state ||
               review.body != sent.body;
      });
      if (all.empty()) {
        return forge_error(Kind::absent, "the review has been edited or deleted");
      }
      const auto since = parse_time(event.identity).value_or(Instant()) - std::chrono::seconds(2);
      std::ranges::stable_sort(all, {},
                               [](const Review& one) { return parse_time(one.submitted_at); });
      event.review = all.back();
      std::ranges::copy_if(
          std::span(all).first(all.size() - 1), std::back_inserter(event.similar_reviews),
          [&](const Review& review) { return parse_time(review.submitted_at) >= since; });
      return std::move(event);
    });
  }

  std::string configured_site() const override { return settings_.url; }

  // A repository is never more visible than its owner.
  Visibility read_visibility(const Field& repository) const override {
    const auto owner = repository["owner"]["visibility"].text_or_empty();
    if (repository["private"].flag() || (owner != "public" && owner != "limited")) {
      return Visibility::members;
    }
    return owner == "public" ? Visibility::everyone : Visibility::signed_in;
  }

  std::string advice_for_denied_lookup(const RepositoryRef& repository) const override {
    return "the token must be valid, and its account needs the role admin on " +
           repository.full_name;
  }

  // Asked for the comments of an issue that has been deleted, Gitea answers 500.
  template <class T>
  ForgeResult<T> or_absent(const Subject& subject, ForgeResult<T> answer) {
    if (answer || answer.error().kind != Kind::transient || answer.error().retry_after) {
      return answer;
    }
    const auto issue = in(subject.repository, [&](const Rest& rest) {
      return rest.get(path_of(subject), [](const Field& /*exists*/) { return true; });
    });
    if (!issue && issue.error().kind == Kind::absent) {
      return failure_of(issue);
    }
    return answer;
  }

  Forge settings_;
  std::mutex mutex_;
  LabelActs acts_;
  JobLogs logs_;
  AccountCache account_;
};

std::unique_ptr<Api> connect(const Forge& settings) {
  return with_rate_limit(std::make_unique<ForgejoApi>(settings));
}

OAuthEndpoints oauth(const Forge& settings) {
  const auto root = settings.url + "/login/oauth";
  return {root + "/authorize", root + "/access_token", settings.url + "/api/v1/user", "read:user"};
}

}  // namespace

extern const Driver driver{.open = open,
                           .read = read,
                           .as_delivered = as_delivered,
                           .connect = connect,
                           .closing_words = github::closing_words,
                           .max_comment_bytes = max_body_bytes,
                           .max_pull_body_bytes = max_body_bytes,
                           .lag = std::chrono::seconds(3),
                           .oauth = oauth};

}  // namespace troupe::forges::forgejo
