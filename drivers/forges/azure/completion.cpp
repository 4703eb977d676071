#include <fmt/core.h>

#include "drivers/forges/azure/azure.hpp"
#include "drivers/forges/azure/lookups.hpp"

namespace troupe::forges::azure {
namespace {

using namespace std::chrono_literals;

// An update that comes later than this after a push is about something else.
constexpr auto max_push_delay = 10min;

// People choose their own display names, so the forge is asked for the id.
ForgeResult<ForgeEvent> with_changer(const Project& project, ForgeEvent event) {
  if (event.actor && !event.actor->id.empty()) {
    return event;
  }
  const auto path = fmt::format("{}/revisions/{}?api-version=7.1", project.path_of(event.subject),
                                url_encoded(event.identity));
  return project.main.get(path, [&](const Field& revision) {
    event.actor = read_person(revision["fields"]["System.ChangedBy"]);
    if (event.comment) {
      event.comment->author = event.actor.value_or(Person{});
    }
    return std::move(event);
  });
}

// The documented webhooks say nothing of forks.
ForgeResult<ForgeEvent> with_head(const Project& project, ForgeEvent event) {
  const auto path = project.path_of(event.subject) + "?api-version=7.1";
  return project.main.get(path, [&](const Field& pull) {
    auto head = read_head(pull);
    if (event.head && !event.head->commit.empty()) {
      head.commit = event.head->commit;
    }
    event.head = head.commit.empty() ? std::nullopt : std::optional(head);
    return std::move(event);
  });
}

ForgeResult<ForgeEvent> with_labels(const Project& project, ForgeEvent event) {
  if (event.type != EventType::pull_request || !event.labels.empty()) {
    return event;
  }
  const auto path = project.path_of(event.subject) + "/labels?api-version=7.1";
  return project.main.get(path, [&](const Field& answer) {
    event.labels = read_pull_labels(answer["value"]);
    return std::move(event);
  });
}

// Each push adds an iteration. A vote that soon follows one gets its identity, and is a duplicate.
void attribute_push(const Field& iterations, ForgeEvent& event) {
  const auto updated = parse_time(event.identity);
  std::optional<Field> latest;
  std::optional<Instant> pushed;
  for (const auto& iteration : iterations["value"].items()) {
    const auto created = parse_time(iteration["createdDate"].text_or_empty());
    if (iteration["sourceRefCommit"]["commitId"].text_or_empty() == event.head->commit ||
        (created && updated && *created <= *updated)) {
      latest = iteration;
      pushed = created;
    }
  }
  if (!latest || (*latest)["id"].number() == 1 ||
      (*latest)["reason"].text_or_empty() == "retarget" ||
      (pushed && updated && *updated - *pushed > max_push_delay)) {
    return;
  }
  const auto pusher = (*latest)["push"]["pushedBy"];
  event.actor = read_person(pusher ? pusher : (*latest)["author"]);
  event.change = SubjectChange::pushed;
  event.head->commit = (*latest)["sourceRefCommit"]["commitId"].text();
  event.identity = fmt::format("{} {}", event.head->commit, (*latest)["id"].number());
}

ForgeResult<ForgeEvent> with_pusher(const Project& project, ForgeEvent event) {
  if (event.action != "updated" || !event.head) {
    return event;
  }
  const auto path = project.path_of(event.subject) + "/iterations?api-version=7.1";
  return project.main.get(path, [&](const Field& iterations) {
    attribute_push(iterations, event);
    return std::move(event);
  });
}

}  // namespace

ForgeResult<ForgeEvent> complete_event(const Project& project, ForgeEvent event) {
  if (event.subject.kind == SubjectKind::issue) {
    return with_changer(project, std::move(event));
  }
  return with_head(project, std::move(event))
      .and_then([&](ForgeEvent next) { return with_pusher(project, std::move(next)); })
      .and_then([&](ForgeEvent next) { return with_labels(project, std::move(next)); });
}

}  // namespace troupe::forges::azure
