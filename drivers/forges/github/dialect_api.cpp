#include "drivers/forges/github/dialect_api.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "drivers/forges/git_url.hpp"
#include "drivers/forges/github/dialect.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::github {
namespace {

using Kind = ForgeError::Kind;

constexpr std::size_t max_title_bytes = 255;

std::string read_id(const Field& comment) { return comment["id"].id(); }

// GitHub's `maintain` reads as write here, and its `triage` as read.
bool read_may_write(const Field& answer) {
  const auto permission = answer["permission"].text();
  return permission == "write" || permission == "admin" || permission == "owner";
}

std::string review_state(const std::string& state) {
  if (state == "CHANGES_REQUESTED" || state == "REQUEST_CHANGES") {
    return "changes_requested";
  }
  return state == "APPROVED" ? "approved" : "commented";
}

std::string item_path(const Subject& subject) {
  return subject.kind == SubjectKind::issue ? path_of(subject)
                                            : pull_path(subject.repository, subject.number);
}

std::string title_and_body(const std::string& title, const std::string& body) {
  return to_text(Json{{"title", cut_to(title, max_title_bytes)}, {"body", body}});
}

}  // namespace

std::string segments_of(const RepositoryRef& repository) {
  const auto& name = repository.full_name;
  const auto slash = name.find('/');
  return url_encoded(name.substr(0, slash)) + "/" +
         url_encoded(slash == std::string::npos ? "" : name.substr(slash + 1));
}

std::string path_of(const RepositoryRef& repository) { return "/repos/" + segments_of(repository); }

std::string pull_path(const RepositoryRef& repository, std::int64_t number) {
  return fmt::format("{}/pulls/{}", path_of(repository), number);
}

std::string path_of(const Subject& issue) {
  return fmt::format("{}/issues/{}", path_of(issue.repository), issue.number);
}

std::string permission_path(const RepositoryRef& repository, const std::string& login) {
  return fmt::format("{}/collaborators/{}/permission", path_of(repository), url_encoded(login));
}

PullRequest read_pull(const Field& pull) {
  // GitHub's lists leave out `merged`.
  const auto ended =
      pull["merged"].flag() || pull["merged_at"] ? PullFate::merged : PullFate::closed;
  return {pull["number"].number(), pull["html_url"].text(),
          pull["state"].text() == "open" ? PullFate::open : ended};
}

Review read_listed_review(const Field& review) {
  // Gitea's `submitted_at` is the time at which the review was begun.
  const auto submitted = review["updated_at"] ? review["updated_at"] : review["submitted_at"];
  return {review["id"].id(), review_state(review["state"].text_or_empty()),
          review["body"].text_or_empty(), read_person(review["user"]).value_or(Person()),
          submitted.text_or_empty()};
}

ForgeResult<std::vector<Review>> submitted_reviews(const Rest& rest, const std::string& path) {
  std::vector<Review> reviews;
  const auto collect = [&](const Field& page) {
    const auto items = page.items();
    for (const auto& item : items) {
      const auto state = item["state"].text_or_empty();
      if (state != "PENDING" && state != "REQUEST_REVIEW") {
        reviews.push_back(read_listed_review(item));
      }
    }
    Rest::keep_last(reviews);
    return !items.empty();
  };
  return rest.each_page(path, collect).map([&] { return std::move(reviews); });
}

Item read_item(const Subject& kind_and_place, const Field& item) {
  const auto [number, url, fate] = read_pull(item);
  Item read{.subject = {kind_and_place.repository, kind_and_place.kind, number},
            .title = item["title"].text(),
            .body = item["body"].text_or_empty(),
            .url = url,
            .author = read_person(item["user"]).value_or(Person()),
            .fate = fate,
            .created_at = item["created_at"].text_or_empty(),
            .updated_at = item["updated_at"].text_or_empty(),
            .attachments = read_assets(item),
            .head = item["head"] ? std::optional(read_head(item)) : std::nullopt,
            .is_draft = item["draft"].flag(),
            .is_mergeable = item["mergeable"].flag()};
  for (const auto& label : item["labels"].items()) {
    read.labels.push_back(label["name"].text());
  }
  return read;
}

CiCheck read_status(const Field& status, std::string_view state_key) {
  const auto state = status[state_key].text();
  const auto ended = state == "failure" || state == "error" ? CiState::failed : CiState::passed;
  return {status["context"].text_or_empty(),
          state == "pending" ? CiState::pending : ended,
          status["description"].text_or_empty(),
          status["target_url"].text_or_empty(),
          "",
          parse_time(status["created_at"].text_or_empty())};
}

std::vector<std::string> read_some_writable(const Field& repositories) {
  std::vector<std::string> names;
  for (const auto& found : repositories.items()) {
    if (names.size() < 3 && found["permissions"]["push"].flag() && !found["archived"].flag()) {
      names.push_back(found["full_name"].text());
    }
  }
  return names;
}

Call call_to_open(const RepositoryRef& repository, const NewPullRequest& order) {
  Json body{{"head", order.branch},
            {"base", order.base_branch},
            {"title", cut_to(order.title, max_title_bytes)},
            {"body", order.body}};
  if (order.draft) {
    body["draft"] = true;
  }
  return {"POST", path_of(repository) + "/pulls", to_text(body)};
}

ForgeResult<bool> DialectApi::may_trigger(const Subject& subject, const Person& person) {
  const auto repository = path_of(subject.repository);
  return in(subject.repository, [&](const Rest& rest) -> ForgeResult<bool> {
    auto allowed = rest.get(permission_path(subject.repository, person.login), read_may_write);
    if (!allowed && allowed.error().kind == Kind::absent) {
      // Either the person is gone, or the repository is hidden from the token.
      allowed = rest.get(repository, [](const Field& /*visible*/) { return false; });
    }
    if (allowed || allowed.error().kind == Kind::transient) {
      return allowed;
    }
    return forge_error(Kind::denied, allowed.error().message + "; " +
                                         advice_for_denied_lookup(subject.repository));
  });
}

ForgeResult<RepositoryDetails> DialectApi::details(const RepositoryRef& repository) {
  const auto read = [&](const Field& found) {
    return RepositoryDetails{
        {found["full_name"].text(), repository.locator},
        read_visibility(found),
        {configured_site(), without_segments(found["clone_url"].text_or_empty(), 2),
         without_segments(found["ssh_url"].text_or_empty(), 2)},
        found["id"].id()};
  };
  return in(repository, [&](const Rest& rest) { return rest.get(path_of(repository), read); });
}

ForgeResult<RepositoryDetails> DialectApi::find_repository(const RepositoryRef& /*root*/,
                                                           const std::vector<std::string>& path) {
  const auto is_name = [](const std::string& part) { return reading::is_word(part, "-_."); };
  if (path.size() != 2 || !std::ranges::all_of(path, is_name)) {
    return forge_error(Kind::absent, "a repository's path must be OWNER/NAME");
  }
  return details({path[0] + "/" + path[1]});
}

ForgeResult<bool> DialectApi::may_read(const RepositoryRef& repository, const Person& person) {
  return in(repository, [&](const Rest& rest) {
    return rest.get(permission_path(repository, person.login), [](const Field& answer) {
      return answer["permission"].text() == "read" || read_may_write(answer);
    });
  });
}

ForgeResult<std::string> DialectApi::add_comment(const Subject& subject, const std::string& text) {
  const Call call{"POST", path_of(subject) + "/comments", to_text(Json{{"body", text}})};
  return in(subject.repository, [&](const Rest& rest) { return rest.ask(call, read_id); });
}

ForgeResult<std::string> DialectApi::edit_comment(const Subject& subject, const std::string& id,
                                                  const std::string& text) {
  const Call call{"PATCH", path_of(subject.repository) + "/issues/comments/" + url_encoded(id),
                  to_text(Json{{"body", text}})};
  return in(subject.repository, [&](const Rest& rest) { return rest.ask(call, read_id); });
}

ForgeResult<PullRequest> DialectApi::pull(const RepositoryRef& repository, std::int64_t number) {
  return in(repository,
            [&](const Rest& rest) { return rest.get(pull_path(repository, number), read_pull); });
}

ForgeResult<Item> DialectApi::item(const Subject& subject) {
  return in(subject.repository, [&](const Rest& rest) {
    return rest.get(item_path(subject), std::bind_front(read_item, subject));
  });
}

ForgeResult<Item> DialectApi::open_issue(const RepositoryRef& repository, const std::string& title,
                                         const std::string& body) {
  const Call call{"POST", path_of(repository) + "/issues", title_and_body(title, body)};
  return in(repository, [&](const Rest& rest) {
    return rest.ask(call, std::bind_front(read_item, Subject{repository}));
  });
}

ForgeResult<Done> DialectApi::edit_item(const Subject& subject, const std::string& title,
                                        const std::string& body) {
  const Call call{"PATCH", item_path(subject), title_and_body(title, body)};
  return in(subject.repository, [&](const Rest& rest) { return rest.tell(call); });
}

ForgeResult<Done> DialectApi::set_status(const Subject& pull, const CommitStatus& status) {
  const Json body{
      {"state", status.state}, {"context", status.name}, {"description", status.description}};
  const Call call{"POST", path_of(pull.repository) + "/statuses/" + url_encoded(status.commit),
                  to_text(body)};
  return in(pull.repository, [&](const Rest& rest) { return rest.tell(call); });
}

ForgeResult<ForgeEvent> DialectApi::with_head(ForgeEvent event) {
  const auto& [repository, kind, number, in_project] = event.subject;
  if (kind == SubjectKind::pull_request && !event.head) {
    const auto path = pull_path(repository, number);
    auto head = in(repository, [&](const Rest& rest) { return rest.get(path, read_head); });
    if (!head) {
      return failure_of(head);
    }
    event.head = std::move(*head);
  }
  return event;
}

}  // namespace troupe::forges::github
