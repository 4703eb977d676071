#include "drivers/forges/gitlab/items.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "drivers/forges/gitlab/gitlab.hpp"
#include "drivers/forges/gitlab/paths.hpp"
#include "drivers/forges/gitlab/quick_actions.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::gitlab {
namespace {

constexpr std::size_t max_title_characters = 255;
constexpr int max_push_pages = 5;

PullRequest read_pull(const Field& request) {
  return {request["iid"].number(), request["web_url"].text(), fate_of(request["state"].text())};
}

std::optional<Item> unless_confidential(const RepositoryRef& project, SubjectKind kind,
                                        const Field& fields) {
  return fields["confidential"].flag() ? std::nullopt
                                       : std::optional(read_item(project, kind, fields));
}

ForgeResult<std::vector<Item>> list_in_state(const Rest& rest, const RepositoryRef& project,
                                             const ItemQuery& query, std::string_view state) {
  const auto path = fmt::format("{}?state={}&order_by=updated_at&sort=desc&per_page=100{}",
                                path_of(project, query.kind), state,
                                query.kind == SubjectKind::issue ? "&confidential=false" : "");
  return rest.first_of<Item>(path, query.limit, [&](const Field& fields) {
    return unless_confidential(project, query.kind, fields);
  });
}

Json texts_of(std::string title, const std::string& body) {
  while (reading::count_characters(title) > max_title_characters) {
    title = cut_to(title, title.size() - 1);
  }
  return {{"title", title}, {"description", without_quick_actions(body)}};
}

// GitLab may not know of a branch for up to a minute after its push.
bool misses_source_branch(const http::WebResponse& answer) {
  const auto faults = Field::parse(answer.body)["message"]["source_branch"].items();
  return answer.status == 400 &&
         std::ranges::count(faults, "does not exist", &Field::text_or_empty) > 0;
}

// An event's `push_data` names only the last commit of the push.
ForgeResult<std::optional<Person>> pusher_in(const Rest& rest, const RepositoryRef& project,
                                             const PullHead& head) {
  std::optional<Person> pusher;
  int pages = 0;
  const auto search = [&](const Field& page) {
    for (const auto& event : page.items()) {
      const auto push = event["push_data"];
      if (!pusher && event["author"] && push["commit_to"].text_or_empty() == head.commit &&
          push["ref"].text_or_empty() == head.branch &&
          push["ref_type"].text_or_empty() == "branch") {
        pusher = read_person(event["author"]);
      }
    }
    return !pusher && ++pages < max_push_pages;
  };
  const auto searched =
      rest.each_page(path_of(project) + "/events?action=pushed&sort=desc&per_page=100", search);
  // The token may be unable to see a fork.
  if (!searched && searched.error().kind == ForgeError::Kind::transient) {
    return failure_of(searched);
  }
  return pusher;
}

}  // namespace

// `is_mergeable` stays false, since GitLab's answer is still the old one when it tells of a push.
Item read_item(const RepositoryRef& project, SubjectKind kind, const Field& fields) {
  Item item{.subject = {project, kind, fields["iid"].number()},
            .title = fields["title"].text(),
            .body = fields["description"].text_or_empty(),
            .url = fields["web_url"].text(),
            .author = fields["author"] ? read_person(fields["author"]) : Person(),
            .fate = fate_of(fields["state"].text()),
            .created_at = fields["created_at"].text_or_empty(),
            .updated_at = fields["updated_at"].text_or_empty(),
            .is_draft = fields["draft"].flag()};
  for (const auto& label : fields["labels"].items()) {
    item.labels.push_back(label.text());
  }
  if (kind == SubjectKind::pull_request && fields["sha"]) {
    item.head = read_head(fields, fields["sha"].text());
  }
  return item;
}

ForgeResult<Item> get_item(const Rest& rest, const Subject& subject) {
  const auto read = [&](const Field& fields) {
    return unless_confidential(subject.repository, subject.kind, fields);
  };
  return rest.get(path_of(subject), read)
      .and_then([](const std::optional<Item>& item) -> ForgeResult<Item> {
        if (!item) {
          return forge_error(ForgeError::Kind::absent, "the issue is confidential");
        }
        return *item;
      });
}

// The state `closed` does not include `merged`.
ForgeResult<std::vector<Item>> list_items(const Rest& rest, const RepositoryRef& project,
                                          const ItemQuery& query) {
  auto items = list_in_state(rest, project, query, query.is_open ? "opened" : "closed");
  if (!items || query.is_open || query.kind == SubjectKind::issue) {
    return items;
  }
  return list_in_state(rest, project, query, "merged").map([&](std::vector<Item> ended) {
    std::ranges::move(*items, std::back_inserter(ended));
    std::ranges::stable_sort(ended, std::greater(),
                             [](const Item& item) { return parse_time(item.updated_at); });
    ended.resize(std::min(ended.size(), query.limit));
    return ended;
  });
}

ForgeResult<Item> create_issue(const Rest& rest, const RepositoryRef& project,
                               const std::string& title, const std::string& body) {
  return rest.ask(
      {"POST", path_of(project, SubjectKind::issue), to_text(texts_of(title, body))},
      [&](const Field& issue) { return read_item(project, SubjectKind::issue, issue); });
}

ForgeResult<Done> rewrite_item(const Rest& rest, const Subject& subject, const std::string& title,
                               const std::string& body) {
  return rest.tell({"PUT", path_of(subject), to_text(texts_of(title, body))});
}

// GitLab splits even a list's names at their commas, which is why an action's labels may have none.
ForgeResult<Done> edit_labels(const Rest& rest, const Subject& subject,
                              const std::vector<std::string>& add,
                              const std::vector<std::string>& remove) {
  auto order = Json::object();
  if (!add.empty()) {
    order["add_labels"] = fmt::to_string(fmt::join(add, ","));
  }
  if (!remove.empty()) {
    order["remove_labels"] = fmt::to_string(fmt::join(remove, ","));
  }
  return order.empty() ? Done{} : rest.tell({"PUT", path_of(subject), to_text(order)});
}

ForgeResult<std::optional<PullRequest>> find_request(const Rest& rest, const RepositoryRef& project,
                                                     const std::string& branch) {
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
  const auto path =
      fmt::format("{}?source_branch={}&state=all&order_by=created_at&sort=desc&per_page=100",
                  path_of(project, SubjectKind::pull_request), url_encoded(branch));
  return rest.each_page(path, search).map([&] { return best_of(own); });
}

ForgeResult<PullRequest> create_request(const Rest& rest, const RepositoryRef& project,
                                        const NewPullRequest& order) {
  auto request = texts_of((order.draft ? "Draft: " : "") + order.title, order.body);
  request["source_branch"] = order.branch;
  request["target_branch"] = order.base_branch;
  const Call call{"POST", path_of(project, SubjectKind::pull_request), to_text(request)};
  return rest.send(call).and_then([&](const http::WebResponse& answer) {
    auto pull = rest.take(call, answer, read_pull);
    if (!pull && misses_source_branch(answer)) {
      pull.error().kind = ForgeError::Kind::transient;
    }
    return pull;
  });
}

ForgeResult<PullRequest> get_request(const Rest& rest, const Subject& pull) {
  return rest.get(path_of(pull), read_pull);
}

ForgeResult<std::optional<Person>> find_pusher(const Rest& rest, const Item& pull) {
  const auto& head = pull.head.value();
  if (!head.from_fork) {
    return pusher_in(rest, pull.subject.repository, head);
  }
  const auto read_source = [](const Field& request) {
    return request["source_project_id"] ? request["source_project_id"].id() : "";
  };
  return rest.get(path_of(pull.subject), read_source).and_then([&](const std::string& fork) {
    return fork.empty() ? std::optional<Person>() : pusher_in(rest, {.locator = fork}, head);
  });
}

}  // namespace troupe::forges::gitlab
