#include <fmt/format.h>

#include "drivers/forges/gitlab/gitlab.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::gitlab {
namespace {

// Recognises the users of project and group access tokens, and service accounts with default names.
bool is_bot_name(std::string_view name) {
  const auto parts = reading::split(name, '_');
  return name.starts_with("service_account_") ||
         (parts.size() >= 3 && (parts[0] == "project" || parts[0] == "group") &&
          reading::parse_number<std::int64_t>(parts[1]) && parts[2].starts_with("bot"));
}

std::vector<std::string> read_labels(const Field& labels) {
  std::vector<std::string> titles;
  for (const auto& label : labels.items()) {
    titles.push_back(label["title"].text());
  }
  return titles;
}

// Confidential items start nothing, since more people can read a job's branch and pull request.
bool is_confidential(const Field& root) {
  const auto object = root["object_attributes"];
  return root["event_type"].text_or_empty().starts_with("confidential") ||
         object["confidential"].flag() || object["internal"].flag() ||
         root["issue"]["confidential"].flag();
}

// Reads what all events have in common. `item` is the issue or merge request.
ForgeEvent read_common(const Field& root, const Field& item, SubjectKind kind) {
  const auto project = root["project"];
  ForgeEvent event{
      .event = root["object_kind"].text(),
      .action = root["object_attributes"]["action"].text_or_empty(),
      .subject = {{project["path_with_namespace"].text(), project["id"] ? project["id"].id() : ""},
                  kind,
                  item["iid"].number()},
      .title = item["title"].text(),
      .body = item["description"].text_or_empty(),
      .url = item["url"].text_or_empty(),
      .labels = read_labels(root["labels"] ? root["labels"] : item["labels"]),
  };
  if (root["user"]["id"]) {
    event.actor = read_person(root["user"]);
  }
  if (kind == SubjectKind::pull_request && item["last_commit"]) {
    event.head = read_head(item, item["last_commit"]["id"]);
  }
  return event;
}

// Returns the change in words, which are empty if there was none.
std::string read_label_change(const Field& root, ForgeEvent& event) {
  const auto change = root["changes"]["labels"];
  if (event.action == "open") {
    event.labels_before.emplace();
  } else if (change) {
    event.labels_before = read_labels(change["previous"]);
    event.labels = read_labels(change["current"]);
  } else {
    event.labels_before = event.labels;
  }
  if (event.labels == *event.labels_before) {
    return "";
  }
  return fmt::format("{} > {}", fmt::join(*event.labels_before, ","), fmt::join(event.labels, ","));
}

ReadEvent read_issue(const Field& root) {
  if (!root["project"] && root["object_kind"].text() == "work_item") {
    return unhandled("the work item belongs to no project");
  }
  const auto issue = root["object_attributes"];
  auto event = read_common(root, issue, SubjectKind::issue);
  const auto change = read_label_change(root, event);
  if (change.empty()) {
    return unhandled("no label of the issue changed");
  }
  event.type = EventType::label;
  event.identity = fmt::format("{} {}", change, issue["updated_at"].text_or_empty());
  return event;
}

ReadEvent read_merge_request(const Field& root) {
  const auto request = root["object_attributes"];
  auto event = read_common(root, request, SubjectKind::pull_request);
  event.type = EventType::pull_request;
  auto detail = read_label_change(root, event);
  if (event.action == "open") {
    event.change = SubjectChange::opened;
  } else if (event.action == "update" && request["oldrev"]) {
    event.change = SubjectChange::pushed;
  } else if (event.action == "update" && !detail.empty()) {
    event.change = SubjectChange::relabelled;
  } else if (event.action == "update") {
    return unhandled("the update changed neither the commits nor the labels");
  } else if (event.action == "approved") {
    event.review = Review{.state = "approved"};
    detail = event.actor ? event.actor->id : "";
  } else if (event.action != "reopen") {
    return unhandled(
        fmt::format("no rule is for a merge request's action '{:.200}'", event.action));
  }
  event.identity = fmt::format("{} {} {}", event.head ? event.head->commit : "", detail,
                               request["updated_at"].text_or_empty());
  return event;
}

ReadEvent read_note(const Field& root) {
  const auto note = root["object_attributes"];
  const auto target = note["noteable_type"].text();
  if (target != "Issue" && target != "MergeRequest") {
    return unhandled("the comment is on neither an issue nor a merge request");
  }
  if (note["system"].flag()) {
    return unhandled("GitLab wrote this note itself");
  }
  auto event = target == "Issue"
                   ? read_common(root, root["issue"], SubjectKind::issue)
                   : read_common(root, root["merge_request"], SubjectKind::pull_request);
  // Versions that name no action send no edits.
  if (!event.action.empty() && event.action != "create") {
    return unhandled("the comment was edited, and only a new one counts");
  }
  const auto login = root["user"]["username"].text();
  event.type = EventType::comment;
  event.action = "create";
  event.actor =
      event.actor ? *event.actor : Person{note["author_id"].id(), login, is_bot_name(login)};
  event.comment = {note["id"].id(), *event.actor, note["note"].text(),
                   note["created_at"].text_or_empty()};
  event.identity = event.comment->id;
  return event;
}

}  // namespace

Person read_person(const Field& user) {
  const auto login = user["username"].text();
  return {user["id"].id(), login, user["bot"].flag() || is_bot_name(login)};
}

PullHead read_head(const Field& merge_request, const Field& commit) {
  const auto source = merge_request["source_project_id"];  // A deleted fork has no id.
  return {
      .branch = merge_request["source_branch"].text(),
      .commit = commit.text(),
      .fetch_ref = fmt::format("refs/merge-requests/{}/head", merge_request["iid"].number()),
      .from_fork = !source || source.id() != merge_request["target_project_id"].id(),
      .base_branch = merge_request["target_branch"].text(),
  };
}

ReadEvent read_event(std::string_view /*event*/, std::string_view payload) {
  return read_payload(payload, [](const Field& root) -> ReadEvent {
    const auto kind = root["object_kind"].text();
    if (kind != "issue" && kind != "work_item" && kind != "merge_request" && kind != "note") {
      return unhandled(fmt::format("no rule is for GitLab's event '{:.200}'", kind));
    }
    if (is_confidential(root)) {
      return unhandled("it is confidential or internal, and a job's results would not be");
    }
    if (kind == "note") {
      return read_note(root);
    }
    return kind == "merge_request" ? read_merge_request(root) : read_issue(root);
  });
}

}  // namespace troupe::forges::gitlab
