#include "drivers/forges/github/text_edits.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/graphql.hpp"

namespace troupe::forges::github {
namespace {

// The last edit is asked for by itself, since the list is cut and has no documented order.
constexpr std::string_view edits_query = R"(
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issueOrPullRequest(number: $number) {
      ... on Comment {
        lastEditedAt editor { ...who }
        userContentEdits(first: 100) { nodes { editedAt editor { ...who } } }
      }
    }
  }
}
fragment who on Actor { __typename login ... on User { databaseId } ... on Bot { databaseId } })";

TimelineEntry read_edit(const Field& time, const Field& editor) {
  TimelineEntry edit{.kind = TimelineEntry::Kind::edited, .at = read_time(time)};
  if (editor["databaseId"]) {
    edit.actor = Person{editor["databaseId"].id(), editor["login"].text(),
                        editor["__typename"].text() == "Bot"};
  }
  edit.id = fmt::format("edit {} {}", time.text(), editor["login"].text_or_empty());
  return edit;
}

// Once there is an edit, the list also has the first text, with the time of the opening.
std::vector<TimelineEntry> read_edits(const Field& item, Instant opened_at) {
  std::vector<TimelineEntry> edits;
  if (item["lastEditedAt"]) {
    edits.push_back(read_edit(item["lastEditedAt"], item["editor"]));
  }
  for (const auto& node : item["userContentEdits"]["nodes"].items()) {
    auto edit = read_edit(node["editedAt"], node["editor"]);
    if (edit.at > opened_at && std::ranges::count(edits, edit.id, &TimelineEntry::id) == 0) {
      edits.push_back(std::move(edit));
    }
  }
  return edits;
}

// Without write access only the author can edit. A member or a collaborator may lack that access,
// so only the repository's owner is known to have it.
bool may_have_a_strangers_edit(const Item& item) {
  const auto is_owner = item.subject.repository.full_name.starts_with(item.author.login + '/');
  return item.updated_at != item.created_at && !item.author.is_bot && !is_owner;
}

}  // namespace

ForgeResult<void> add_text_edits(const Rest& rest, Timeline& timeline) {
  if (!may_have_a_strangers_edit(timeline.item)) {
    return {};
  }
  auto& entries = timeline.entries;
  const auto asked =
      ask_graphql(rest, edits_query, variables_for(timeline.item.subject), [&](const Field& data) {
        const auto edits = read_edits(data["repository"]["issueOrPullRequest"], entries.front().at);
        entries.insert(entries.end(), edits.begin(), edits.end());
      });
  if (!asked && asked.error().kind == ForgeError::Kind::transient) {
    return failure_of(asked);
  }
  timeline.tells_edits = asked.has_value();
  return {};
}

}  // namespace troupe::forges::github
