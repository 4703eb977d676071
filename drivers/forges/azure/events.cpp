#include <fmt/core.h>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/organisation.hpp"
#include "drivers/forges/azure/text.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::azure {
namespace {

constexpr std::string_view heads = "refs/heads/";

std::string branch_of(const std::string& ref) {
  return ref.starts_with(heads) ? ref.substr(heads.size()) : ref;
}

// `url` is the address of anything in the project.
std::string read_locator(const Field& root, const Field& project_id, const Field& url) {
  const auto base = root["resourceContainers"]["collection"]["baseUrl"];
  return organisation_in((base ? base : url).text_or_empty()) + "/" + project_id.text_or_empty();
}

std::vector<std::string> read_tags(const Field& field) {
  std::vector<std::string> tags;
  const auto text = field.text_or_empty();
  for (const auto part : reading::split(text, ';')) {
    if (const auto start = part.find_first_not_of(' '); start != std::string_view::npos) {
      tags.emplace_back(part.substr(start, part.find_last_not_of(' ') + 1 - start));
    }
  }
  return tags;
}

// A bug has steps to reproduce where other work items have a description.
std::string read_description(const Field& fields) {
  auto text = fields["System.Description"].text_or_empty();
  for (const auto& [heading, name] :
       {std::pair("Repro steps", "Microsoft.VSTS.TCM.ReproSteps"),
        std::pair("Acceptance criteria", "Microsoft.VSTS.Common.AcceptanceCriteria")}) {
    if (const auto part = fields[name].text_or_empty(); !part.empty()) {
      text += fmt::format("{}## {}\n\n{}", text.empty() ? "" : "\n\n", heading, part);
    }
  }
  return text;
}

// Webhooks may give a person as `Name <account>`, with no id. `complete` then asks for it.
std::optional<Person> read_changer(const Field& field) {
  if (!field.is_text()) {
    return read_person(field);
  }
  auto name = field.text();
  if (const auto start = name.rfind('<'); start != std::string::npos && name.ends_with('>')) {
    name = name.substr(start + 1, name.size() - start - 2);
  }
  return Person{.login = name};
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
      .actor = read_changer(fields["System.ChangedBy"]),
      .labels = read_tags(fields["System.Tags"]),
      .identity = std::to_string(item["rev"].number()),
  };
}

ReadEvent read_new_work_item(const Field& root) {
  auto event = read_work_item(root, root["resource"]);
  if (event.labels.empty()) {
    return unhandled("the new work item has no tags");
  }
  event.labels_before.emplace();
  return event;
}

ReadEvent read_work_item_update(const Field& root) {
  const auto update = root["resource"];
  const auto tags = update["fields"]["System.Tags"];
  if (!tags) {
    return unhandled("no tag of the work item changed");
  }
  auto event =
      read_work_item(root, update["revision"]);  // The update's own id only counts updates.
  event.labels_before = read_tags(tags["oldValue"]);
  event.labels = read_tags(tags["newValue"]);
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
  const auto project = repository["project"];
  const auto number = pull["pullRequestId"].number();
  const auto page = repository["webUrl"];
  return {
      .type = EventType::pull_request,
      .subject = {{project["name"].text() + "/" + repository["name"].text(),
                   read_locator(root, project["id"], repository["url"])},
                  SubjectKind::pull_request,
                  number},
      .title = pull["title"].text(),
      .body = from_azure(pull["description"].text_or_empty()),
      .url = page ? fmt::format("{}/pullrequest/{}", page.text(), number) : "",
      .labels = read_pull_labels(pull["labels"]),
      .head = read_head(pull),
  };
}

ReadEvent read_new_pull(const Field& root) {
  const auto pull = root["resource"];
  auto event = read_pull(root, pull);
  event.change = SubjectChange::opened;
  event.actor = read_person(pull["createdBy"]);
  event.labels_before.emplace();
  event.identity = pull["creationDate"].text_or_empty();
  return event;
}

// An update may be a push, a vote or a new title, by anyone.
ReadEvent read_pull_update(const Field& root) {
  if (root["resource"]["status"].text() != "active") {
    return unhandled("the pull request is completed or abandoned");
  }
  auto event = read_pull(root, root["resource"]);
  event.identity = root["createdDate"].text_or_empty();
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
  return event;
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
};

}  // namespace

std::optional<Person> read_person(const Field& identity) {
  if (!identity["id"]) {
    return std::nullopt;
  }
  // Service identities, such as a pipeline's, and service principals are bots.
  const auto descriptor = identity["descriptor"].text_or_empty();
  const bool is_bot = descriptor.starts_with("svc.") || descriptor.starts_with("s2s.") ||
                      descriptor.starts_with("aadsp.");
  const auto login = identity["uniqueName"] ? identity["uniqueName"] : identity["displayName"];
  return Person{identity["id"].id(), login.text_or_empty(), is_bot};
}

PullHead read_head(const Field& pull) {
  const auto fork = pull["forkSource"];
  const auto source = pull["sourceRefName"].text();
  const bool is_branch = source.starts_with(heads);
  return {
      .branch = branch_of(fork["name"] ? fork["name"].text() : source),
      .commit = pull["lastMergeSourceCommit"]["commitId"].text_or_empty(),
      .fetch_ref = fork && is_branch
                       ? fmt::format("refs/pull/{}/merge", pull["pullRequestId"].number())
                       : source,
      .from_fork = fork || !is_branch,
      .base_branch = branch_of(pull["targetRefName"].text()),
  };
}

std::vector<std::string> read_pull_labels(const Field& labels) {
  std::vector<std::string> names;
  for (const auto& label : labels.items()) {
    if (!label["active"] || label["active"].flag()) {
      names.push_back(label["name"].text());
    }
  }
  return names;
}

bool is_by_a_person(const Field& pull_comment) {
  return !pull_comment["isDeleted"].flag() &&
         pull_comment["commentType"].text_or_empty() != "system";
}

// Each thread counts its comments from 1.
Comment read_pull_comment(const Field& comment, const std::string& thread) {
  return {thread + "." + comment["id"].id(), read_person(comment["author"]).value_or(Person{}),
          from_azure(comment["content"].text_or_empty()), comment["publishedDate"].text_or_empty()};
}

ReadEvent read_event(std::string_view /*event*/, std::string_view payload) {
  return read_payload(payload, [](const Field& root) -> ReadEvent {
    const auto type = root["eventType"].text();
    for (const auto& reader : readers) {
      if (reader.event == type) {
        return reader.read(root).map([&](ForgeEvent event) {
          event.event = type;
          event.action = reader.action;
          return event;
        });
      }
    }
    return unhandled(fmt::format("no rule is for Azure DevOps' event '{:.200}'", type));
  });
}

}  // namespace troupe::forges::azure
