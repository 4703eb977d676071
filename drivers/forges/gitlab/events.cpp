#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>
#include <vector>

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

// A webhook's time is as in the API, or like "2026-01-31 17:15:43 UTC", or has an offset for the
// zone. Whole seconds are rounded up, so that the time is not before the deed.
std::optional<Instant> read_hook_time(const Field& time) {
  constexpr auto rest_of_second = std::chrono::milliseconds(999);
  auto text = time.text_or_empty();
  if (const auto parts = reading::split(text, ' '); parts.size() == 3) {
    text = fmt::format("{}T{}{}", parts[0], parts[1], parts[2] == "UTC" ? "Z" : parts[2]);
  }
  const auto instant = parse_time(text);
  return instant && text.find('.') == std::string::npos ? *instant + rest_of_second : instant;
}

RepositoryRef read_project(const Field& root) {
  const auto project = root["project"];
  return {project["path_with_namespace"].text(), project["id"] ? project["id"].id() : ""};
}

// Reads what all events of an issue or a merge request have in common.
ForgeEvent read_common(const Field& root, const Field& item, SubjectKind kind) {
  const auto state = item["state"].text_or_empty();
  ForgeEvent event{
      .event = root["object_kind"].text(),
      .action = root["object_attributes"]["action"].text_or_empty(),
      .subject = {read_project(root), kind, item["iid"].number()},
      .title = item["title"].text(),
      .body = item["description"].text_or_empty(),
      .url = item["url"].text_or_empty(),
      .labels = read_labels(root["labels"] ? root["labels"] : item["labels"]),
      .at = read_hook_time(item["updated_at"]),
      .is_closed = !state.empty() && fate_of(state) != PullFate::open,
      .is_draft = item["draft"].flag() || item["work_in_progress"].flag(),
  };
  if (root["user"]["id"]) {
    event.actor = read_person(root["user"]);
  }
  if (kind == SubjectKind::pull_request && item["last_commit"]) {
    event.head = read_head(item, item["last_commit"]["id"].text());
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

std::vector<std::string> new_assignees(const Field& root) {
  const auto change = root["changes"]["assignees"];
  std::vector<std::string> logins;
  for (const auto& user : change["current"].items()) {
    logins.push_back(user["username"].text());
  }
  for (const auto& user : change["previous"].items()) {
    std::erase(logins, user["username"].text());
  }
  return logins;
}

// One update may change both the labels and the assignees.
ReadEvent read_issue(const Field& root) {
  if (!root["project"] && root["object_kind"].text() == "work_item") {
    return unhandled("the work item belongs to no project");
  }
  const auto issue = root["object_attributes"];
  auto event = read_common(root, issue, SubjectKind::issue);
  const auto labels = read_label_change(root, event);
  event.type = labels.empty() ? EventType::issue : EventType::label;
  event.assignees = new_assignees(root);
  if (event.action == "open") {
    event.change = SubjectChange::opened;
  } else if (event.action == "close") {
    event.change = SubjectChange::closed;
  } else if (!event.assignees.empty()) {
    event.change = SubjectChange::assigned;
  } else if (labels.empty()) {
    return unhandled("the issue was not opened, closed, assigned or labelled");
  }
  event.identity = fmt::format(
      "{} {}", labels.empty() ? fmt::to_string(fmt::join(event.assignees, ",")) : labels,
      issue["updated_at"].text_or_empty());
  return event;
}

// The documentation shows this change as a pair of lists, and GitLab also sends it as an object. So
// it is read from a copy of the payload, in which the wrong guess is no problem.
bool has_requested_changes(std::string_view payload, const Person& reviewer) {
  const auto change = Field::parse(payload)["changes"]["reviewers"];
  const auto pair = change.items();
  const auto asks_in = [&](const Field& reviewers) {
    return std::ranges::any_of(reviewers.items(), [&](const Field& user) {
      return user["id"].id() == reviewer.id && user["state"].text_or_empty() == "requested_changes";
    });
  };
  return pair.size() == 2 ? asks_in(pair[1]) && !asks_in(pair[0])
                          : asks_in(change["current"]) && !asks_in(change["previous"]);
}

// In a rule, `update` stands only for a push or a change of labels, so other updates are renamed.
ReadEvent read_update(const Field& root, std::string_view payload, ForgeEvent event) {
  const auto draft = root["changes"]["draft"];
  const bool is_relabelled = event.labels != event.labels_before;
  if (root["object_attributes"]["oldrev"]) {
    event.change = SubjectChange::pushed;
  } else if (draft["previous"].flag() && !draft["current"].flag()) {
    event.change = SubjectChange::made_ready;
    event.action = is_relabelled ? "update" : "ready_for_review";
  } else if (is_relabelled) {
    event.change = SubjectChange::relabelled;
  } else if (event.actor && has_requested_changes(payload, *event.actor)) {
    return as_review(event, {.state = "changes_requested"});
  } else {
    return unhandled("the update is no push, no change of labels, no review and no end of a draft");
  }
  return event;
}

// An approval is `approved` if it is the last one that the merge request needs.
ReadEvent read_merge_request(const Field& root, std::string_view payload) {
  const auto request = root["object_attributes"];
  auto event = read_common(root, request, SubjectKind::pull_request);
  const auto action = event.action;
  const auto labels = read_label_change(root, event);
  event.type = EventType::pull_request;
  event.identity = fmt::format("{} {} {}", event.head ? event.head->commit : "", labels,
                               request["updated_at"].text_or_empty());
  if (action == "update") {
    return read_update(root, payload, std::move(event));
  }
  if (action == "approved" || action == "approval") {
    event = as_review(event, {.state = "approved"});
    event.action = action;
  } else if (action == "open") {
    event.change = SubjectChange::opened;
  } else if (action == "reopen") {
    event.change = SubjectChange::reopened;
  } else if (action == "close" || action == "merge") {
    event.change = SubjectChange::closed;
  } else {
    return unhandled(fmt::format("no rule is for a merge request's action '{:.200}'", action));
  }
  return event;
}

// The commit of a merge request's pipeline may be a merge, which `complete` finds out.
ReadEvent read_pipeline_event(const Field& root) {
  const auto pipeline = root["object_attributes"];
  if (!has_ended(pipeline["status"].text())) {
    return unhandled("the pipeline has not ended");
  }
  ForgeEvent event{.type = EventType::ci,
                   .event = "pipeline",
                   .subject = {read_project(root)},
                   .head = PullHead{.commit = pipeline["sha"].text()},
                   .at = read_hook_time(pipeline["finished_at"])};
  if (const auto request = root["merge_request"]; request) {
    event.subject.kind = SubjectKind::pull_request;
    event.subject.number = request["iid"].number();
  }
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
  event.at = read_hook_time(note["created_at"]);
  const bool is_remark = target == "MergeRequest" && note["type"].text_or_empty() == "DiffNote";
  return is_remark ? as_review(event, {.state = "commented"}) : event;
}

}  // namespace

Person read_person(const Field& user) {
  const auto login = user["username"].text();
  return {user["id"].id(), login, user["bot"].flag() || is_bot_name(login)};
}

PullHead read_head(const Field& merge_request, std::string commit) {
  const auto source = merge_request["source_project_id"];  // A deleted fork has no id.
  return {
      .branch = merge_request["source_branch"].text(),
      .commit = std::move(commit),
      .fetch_ref = fmt::format("refs/merge-requests/{}/head", merge_request["iid"].number()),
      .from_fork = !source || source.id() != merge_request["target_project_id"].id(),
      .base_branch = merge_request["target_branch"].text(),
  };
}

// A merge request is `locked` while it is being merged, which may still fail.
PullFate fate_of(std::string_view state) {
  const auto ended = state == "merged" ? PullFate::merged : PullFate::closed;
  return state == "opened" || state == "locked" ? PullFate::open : ended;
}

// What is `manual` waits for a person, perhaps for ever.
bool has_ended(std::string_view status) {
  return status == "success" || status == "failed" || status == "canceled" || status == "skipped" ||
         status == "manual";
}

// Two people may review within the same second.
ForgeEvent as_review(ForgeEvent event, Review review) {
  review.author = event.actor.value_or(Person());
  event.type = EventType::pull_request;
  event.action = "review_submitted";
  event.change = SubjectChange::reviewed;
  event.identity += ' ' + review.author.id;
  event.review = std::move(review);
  return event;
}

ReadEvent read_event(std::string_view /*event*/, std::string_view payload) {
  return read_payload(payload, [&](const Field& root) -> ReadEvent {
    const auto kind = root["object_kind"].text();
    if (kind == "push") {
      return ForgeEvent{
          .type = EventType::conflict, .event = kind, .subject = {read_project(root)}};
    }
    if (kind == "pipeline") {
      return read_pipeline_event(root);
    }
    if (kind != "issue" && kind != "work_item" && kind != "merge_request" && kind != "note") {
      return unhandled(fmt::format("no rule is for GitLab's event '{:.200}'", kind));
    }
    if (is_confidential(root)) {
      return unhandled("it is confidential or internal, and a job's results would not be");
    }
    if (kind == "note") {
      return read_note(root);
    }
    return kind == "merge_request" ? read_merge_request(root, payload) : read_issue(root);
  });
}

}  // namespace troupe::forges::gitlab
