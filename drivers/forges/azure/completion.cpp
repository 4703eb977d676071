#include <utility>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/lookups.hpp"
#include "drivers/forges/azure/process.hpp"
#include "drivers/forges/azure/pull_updates.hpp"
#include "drivers/forges/azure/pulls.hpp"
#include "drivers/forges/azure/threads.hpp"
#include "drivers/forges/remark_bursts.hpp"

namespace troupe::forges::azure {
namespace {

// People choose their own display names, so the forge is asked for the id.
ForgeResult<ForgeEvent> with_revision(const Project& project, ForgeEvent event) {
  const auto path = project.path_of(event.subject, "/revisions/" + url_encoded(event.identity));
  const auto read = [&](const Field& revision) {
    if (!event.actor || event.actor->id.empty()) {
      event.actor = read_person(revision["fields"]["System.ChangedBy"]);
    }
    if (event.comment) {
      event.comment->author = event.actor.value_or(Person{});
      // Some versions of the webhook lack the id by which a poll knows the comment.
      const auto id = revision["commentVersionRef"]["commentId"];
      event.comment->id = id ? id.id() : event.comment->id;
    }
    return read_state(revision["fields"]);
  };
  return project.main.get(path, read)
      .and_then([&](const WorkItemState& state) { return is_closed_state(project, state); })
      .map([&](bool is_closed) {
        event.is_closed = is_closed;
        return std::move(event);
      });
}

// The webhook does not say whether the comment is on a line. Where the threads are too many to be
// read, the comment fires by itself.
ForgeResult<ForgeEvent> with_burst(const Project& project, ForgeEvent event) {
  if (!event.comment) {
    return event;
  }
  const auto comments = pull_comments(project, event.subject);
  if (!comments && comments.error().kind != ForgeError::Kind::refused) {
    return failure_of(comments);
  }
  event.review = comments ? burst_around(*comments, event.comment->id, remark_gap) : std::nullopt;
  if (event.review && may_grow(*event.review, wall_time(), remark_gap)) {
    return too_early("more remarks of this review may follow");
  }
  return event;
}

// The documented webhooks say nothing of forks.
ForgeResult<ForgeEvent> with_head(const Project& project, ForgeEvent event) {
  return project.main.get(project.path_of(event.subject, ""), [&](const Field& pull) {
    auto head = read_head(pull);
    if (event.head && !event.head->commit.empty()) {
      head.commit = event.head->commit;
    }
    event.head = head.commit.empty() ? std::nullopt : std::optional(head);
    return std::move(event);
  });
}

ForgeResult<ForgeEvent> with_update(const Project& project, ForgeEvent event) {
  if (event.action != "updated" || !event.head) {
    return event;
  }
  return explain_update(project, std::move(event));
}

ForgeResult<ForgeEvent> with_labels(const Project& project, ForgeEvent event) {
  if (event.type != EventType::pull_request || !event.labels.empty()) {
    return event;
  }
  return pull_labels(project, event.subject).map([&](std::vector<std::string> labels) {
    event.labels = std::move(labels);
    return std::move(event);
  });
}

}  // namespace

ForgeResult<ForgeEvent> complete_event(const Project& project, ForgeEvent event) {
  if (event.subject.kind == SubjectKind::issue) {
    return event.polled ? event : with_revision(project, std::move(event));
  }
  return with_burst(project, std::move(event))
      .and_then([&](ForgeEvent next) { return with_head(project, std::move(next)); })
      .and_then([&](ForgeEvent next) { return with_update(project, std::move(next)); })
      .and_then([&](ForgeEvent next) { return with_labels(project, std::move(next)); });
}

}  // namespace troupe::forges::azure
