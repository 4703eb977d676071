#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/organisation.hpp"
#include "drivers/forges/azure/text.hpp"

namespace troupe::forges::azure {
namespace {

// `url` is the address of anything in the project.
std::string read_locator(const Field& root, const Field& project_id, const Field& url) {
  const auto base = root["resourceContainers"]["collection"]["baseUrl"];
  return organisation_in((base ? base : url).text_or_empty()) + "/" + project_id.text_or_empty();
}

RepositoryRef repository_in(const Field& root, const Field& project, const Field& repository) {
  return {project["name"].text() + "/" + repository["name"].text(),
          read_locator(root, project["id"], repository["url"])};
}

ForgeEvent read_work_item(const Field& root, const Field& item) {
  const auto fields = item["fields"];
  const auto project = root["resourceContainers"]["project"]["id"];
  return {
      .subject = {{fields["System.TeamProject"].text(), read_locator(root, project, item["url"])},
                  SubjectKind::issue,
                  item["id"].number(),
                  true},
      .title = fields["System.Title"].text(),
      .body = read_description(fields),
      .url = root["resource"]["_links"]["html"]["href"].text_or_empty(),
      .actor = read_field_person(fields["System.ChangedBy"]),
      .labels = read_tags(fields["System.Tags"]),
      .identity = std::to_string(item["rev"].number()),
      .at = parse_time(fields["System.ChangedDate"].text_or_empty()),
  };
}

ReadEvent read_new_work_item(const Field& root) {
  auto event = read_work_item(root, root["resource"]);
  event.type = event.labels.empty() ? EventType::issue : EventType::label;
  event.change = SubjectChange::opened;
  event.labels_before.emplace();
  event.assignees = read_assignees(root["resource"]["fields"]["System.AssignedTo"]);
  return event;
}

// Only the project's process knows which states are closed. So each new state is passed on as a
// closing, for which a run is stopped only after the forge has confirmed it.
ReadEvent read_work_item_update(const Field& root) {
  const auto update = root["resource"];
  const auto changes = update["fields"];
  const auto tags = changes["System.Tags"];
  auto assignees = read_assignees(changes["System.AssignedTo"]["newValue"]);
  if (!tags && assignees.empty() && !changes["System.State"]) {
    return unhandled("the work item got no new tags, assignee or state");
  }
  // The update's own id only counts updates.
  auto event = read_work_item(root, update["revision"]);
  event.type = tags ? EventType::label : EventType::issue;
  event.assignees = std::move(assignees);
  if (changes["System.State"]) {
    event.change = SubjectChange::closed;
  } else if (!tags) {
    event.change = SubjectChange::assigned;
  }
  if (tags) {
    event.labels_before = read_tags(tags["oldValue"]);
    event.labels = read_tags(tags["newValue"]);
  }
  if (auto reviser = read_person(update["revisedBy"])) {
    event.actor = std::move(reviser);
  }
  return event;
}

ReadEvent read_work_item_commented(const Field& root) {
  const auto item = root["resource"];
  const auto version = item["commentVersionRef"];
  if (version["isDeleted"].flag() || (version["version"] && version["version"].number() > 1)) {
    return unhandled("the comment was edited or deleted, and only a new one counts");
  }
  auto event = read_work_item(root, item);
  event.type = EventType::comment;
  event.comment = {
      .id = version ? version["commentId"].id() : "revision-" + event.identity,
      .author = event.actor.value_or(Person{}),
      .body = from_azure(html_to_markdown(item["fields"]["System.History"].text())),
      .created_at = item["fields"]["System.ChangedDate"].text_or_empty(),
  };
  return event;
}

ForgeEvent read_pull(const Field& root, const Field& pull) {
  const auto repository = pull["repository"];
  const auto number = pull["pullRequestId"].number();
  const auto page = repository["webUrl"];
  return {
      .type = EventType::pull_request,
      .subject = {repository_in(root, repository["project"], repository), SubjectKind::pull_request,
                  number},
      .title = pull["title"].text(),
      .body = from_azure(pull["description"].text_or_empty()),
      .url = page ? fmt::format("{}/pullrequest/{}", page.text(), number) : "",
      .labels = read_pull_labels(pull["labels"]),
      .head = read_head(pull),
      .is_closed = read_fate(pull) != PullFate::open,
      .is_draft = pull["isDraft"].flag(),
  };
}

ReadEvent read_new_pull(const Field& root) {
  const auto pull = root["resource"];
  auto event = read_pull(root, pull);
  event.change = SubjectChange::opened;
  event.actor = read_person(pull["createdBy"]);
  event.labels_before.emplace();
  event.identity = pull["creationDate"].text_or_empty();
  event.at = parse_time(event.identity);
  return event;
}

// An update may be a push, a vote or a new title, by anyone. The message goes on with the title,
// which says nothing about that.
ReadEvent read_pull_update(const Field& root) {
  constexpr std::size_t max_message_bytes = 400;
  auto event = read_pull(root, root["resource"]);
  const auto message = root["message"]["text"].text_or_empty();
  event.identity = root["createdDate"].text_or_empty() + " " +
                   cut_to(message.substr(0, message.find("pull request")), max_message_bytes);
  if (event.is_closed) {
    event.action = "closed";
    event.change = SubjectChange::closed;
  }
  return event;
}

ReadEvent read_pull_comment_event(const Field& root) {
  const auto comment = root["resource"]["comment"];
  const auto changed = comment["lastContentUpdatedDate"];
  if (!is_by_a_person(comment)) {
    return unhandled("the comment is deleted, or Azure DevOps wrote it");
  }
  if (changed && changed.text() != comment["publishedDate"].text()) {
    return unhandled("the comment was edited, and only a new one counts");
  }
  auto event = read_pull(root, root["resource"]["pullRequest"]);
  const auto thread = comment["_links"]["threads"]["href"].text_or_empty();
  event.type = EventType::comment;
  event.actor = read_person(comment["author"]);
  event.comment = read_pull_comment(comment, thread.substr(thread.rfind('/') + 1));
  event.identity = event.comment->id + " " + event.comment->created_at;
  event.at = parse_time(event.comment->created_at);
  return event;
}

ReadEvent read_build_event(const Field& root) {
  const auto build = root["resource"];
  const auto repository = build["repository"];
  if (!repository) {
    return unhandled("the build names no repository; send all details, in resource version 2.0");
  }
  if (repository["type"].text() != "TfsGit") {
    return unhandled("the build is not of a Git repository in Azure Repos");
  }
  auto commit = read_built_commit(build);
  if (commit.empty()) {
    return unhandled("the build does not say which commit it has tested");
  }
  return ForgeEvent{.type = EventType::ci,
                    .subject = {repository_in(root, build["project"], repository)},
                    .head = PullHead{.commit = std::move(commit)}};
}

ReadEvent read_push(const Field& root) {
  const auto repository = root["resource"]["repository"];
  return ForgeEvent{.type = EventType::conflict,
                    .subject = {repository_in(root, repository["project"], repository)}};
}

struct Reader {
  std::string_view event;
  std::string_view action;
  ReadEvent (*read)(const Field& root);
};

constexpr Reader readers[] = {
    {"workitem.created", "created", read_new_work_item},
    {"workitem.updated", "updated", read_work_item_update},
    {"workitem.commented", "commented", read_work_item_commented},
    {"git.pullrequest.created", "created", read_new_pull},
    {"git.pullrequest.updated", "updated", read_pull_update},
    {"ms.vss-code.git-pullrequest-comment-event", "commented", read_pull_comment_event},
    {"build.complete", "completed", read_build_event},
    {"git.push", "pushed", read_push},
};

std::string_view webhook_for(const ForgeEvent& event) {
  const bool is_new = event.change == SubjectChange::opened;
  if (event.type == EventType::ci || event.type == EventType::conflict) {
    return event.type == EventType::ci ? "build.complete" : "git.push";
  }
  if (event.subject.kind == SubjectKind::issue) {
    const auto* const change = is_new ? "workitem.created" : "workitem.updated";
    return event.comment ? "workitem.commented" : change;
  }
  const auto* const change = is_new ? "git.pullrequest.created" : "git.pullrequest.updated";
  return event.comment ? "ms.vss-code.git-pullrequest-comment-event" : change;
}

// One webhook stands for all of these, so Troupe has given them names of its own.
std::string_view pull_action_for(SubjectChange change, std::string_view otherwise) {
  switch (change) {
    case SubjectChange::closed: return "closed";
    case SubjectChange::reopened: return "reopened";
    case SubjectChange::made_ready: return "ready_for_review";
    case SubjectChange::reviewed: return "review_submitted";
    default: return otherwise;
  }
}

}  // namespace

ForgeEvent as_delivered(ForgeEvent polled) {
  polled.event = webhook_for(polled);
  const auto action = std::ranges::find(readers, polled.event, &Reader::event)->action;
  polled.action =
      polled.type == EventType::pull_request ? pull_action_for(polled.change, action) : action;
  return polled;
}

ReadEvent read_event(std::string_view /*event*/, std::string_view payload) {
  return read_payload(payload, [](const Field& root) -> ReadEvent {
    const auto type = root["eventType"].text();
    for (const auto& reader : readers) {
      if (reader.event == type) {
        return reader.read(root).map([&](ForgeEvent event) {
          event.event = type;
          event.action = event.action.empty() ? std::string(reader.action) : event.action;
          event.at = event.at ? event.at : parse_time(root["createdDate"].text_or_empty());
          return event;
        });
      }
    }
    return unhandled(fmt::format("no rule is for Azure DevOps' event '{:.200}'", type));
  });
}

}  // namespace troupe::forges::azure
