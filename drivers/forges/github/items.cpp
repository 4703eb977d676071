#include "drivers/forges/github/items.hpp"

#include <cstddef>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "drivers/forges/github/graphql.hpp"
#include "drivers/forges/github/pushes.hpp"
#include "drivers/json.hpp"

namespace troupe::forges::github {
namespace {

// The list of issues holds the pull requests too, and a repository may have little else.
constexpr std::size_t max_skipped_pulls = 2000;

}  // namespace

ForgeResult<std::vector<Item>> list_items(const Rest& rest, const RepositoryRef& repository,
                                          const ItemQuery& query) {
  std::vector<Item> items;
  std::size_t skipped = 0;
  const auto collect = [&](const Field& page) {
    for (const auto& entry : page.list()) {
      if (entry["pull_request"]) {
        ++skipped;
      } else if (items.size() < query.limit) {
        items.push_back(read_item({repository, query.kind}, entry));
      }
    }
    return items.size() < query.limit && skipped < max_skipped_pulls;
  };
  const auto path = fmt::format(
      "{}/{}?per_page=100&sort=updated&direction=desc&state={}", path_of(repository),
      query.kind == SubjectKind::issue ? "issues" : "pulls", query.is_open ? "open" : "closed");
  return rest.each_page(path, collect).map([&] { return std::move(items); });
}

// GitHub answers 404 to the removal of a label that is not there.
ForgeResult<Done> edit_labels(const Rest& rest, const Subject& subject,
                              const std::vector<std::string>& add,
                              const std::vector<std::string>& remove) {
  const auto path = path_of(subject) + "/labels";
  auto added = add.empty() ? Done{} : rest.tell({"POST", path, to_text(Json{{"labels", add}})});
  if (!added) {
    return added;
  }
  for (const auto& label : remove) {
    auto removed = rest.tell({"DELETE", fmt::format("{}/{}", path, url_encoded(label))});
    if (!removed && removed.error().kind != ForgeError::Kind::absent) {
      return removed;
    }
  }
  return Done{};
}

// A commit's author can be forged, so only the repository's activity counts. That lists the newest
// first, and has nothing about forks.
ForgeResult<std::optional<Person>> find_pusher(const Rest& rest, const Item& pull) {
  const auto& head = pull.head.value();
  if (head.from_fork) {
    return std::nullopt;
  }
  const auto read_pusher = [&](const Field& activity) -> std::optional<Person> {
    for (const auto& push : activity.list()) {
      if (push["after"].text_or_empty() == head.commit) {
        return read_person(push["actor"]);
      }
    }
    return std::nullopt;
  };
  auto pusher = rest.get(activity_path(pull.subject.repository, head.branch), read_pusher);
  if (!pusher &&
      pusher.error().kind == ForgeError::Kind::absent) {  // An old server lacks the call.
    return std::nullopt;
  }
  return pusher;
}

// The REST API cannot end a draft.
ForgeResult<Done> end_draft(const Rest& rest, const Subject& pull) {
  constexpr std::string_view id_query = R"(
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { id } }
})";
  constexpr std::string_view ready_mutation = R"(
mutation($pull: ID!) {
  markPullRequestReadyForReview(input: {pullRequestId: $pull}) { pullRequest { isDraft } }
})";
  std::string id;
  return ask_graphql(
             rest, id_query, variables_for(pull),
             [&](const Field& data) { id = data["repository"]["pullRequest"]["id"].text(); })
      .and_then([&](Done) {
        return ask_graphql(rest, ready_mutation, Json{{"pull", id}}, [](const Field&) {});
      });
}

}  // namespace troupe::forges::github
