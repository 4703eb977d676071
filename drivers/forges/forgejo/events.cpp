#include "drivers/forges/forgejo/events.hpp"

#include <fmt/core.h>

#include "drivers/forges/github/dialect.hpp"

namespace troupe::forges::forgejo {
namespace {

bool is_about_labels(const std::string& action) {
  return action == "label_updated" || action == "label_cleared";
}

// An issue that is opened with labels may come as `label_updated` too. So that the two are one
// event, they have the same action.
ForgeEvent read_label_change(EventType type, std::string_view name, const Field& payload) {
  auto event = github::read_event(type, name, payload);
  if (event.action == "opened") {
    event.labels_before.emplace();
  } else if (event.action == "label_cleared") {
    event.labels.clear();  // Gitea lists the labels that it has removed.
  }
  event.action = "label_updated";
  const auto subject = payload[type == EventType::label ? "issue" : "pull_request"];
  event.identity = github::label_identity(github::read_time(subject["updated_at"]), event.labels);
  return event;
}

ReadEvent read_issues(const Field& payload) {
  const auto action = payload["action"].text();
  if (action == "opened" && payload["issue"]["labels"].items().empty()) {
    return unhandled("the issue was opened without a label");
  }
  if (action != "opened" && !is_about_labels(action)) {
    return github::unhandled_action("issues", payload);
  }
  return read_label_change(EventType::label, "issues", payload);
}

ReadEvent read_pull_request(const Field& payload) {
  if (!is_about_labels(payload["action"].text())) {
    return github::read_pull_event(payload, "synchronized");
  }
  auto event = read_label_change(EventType::pull_request, "pull_request", payload);
  event.change = PullChange::relabelled;
  return event;
}

ReadEvent read_issue_comment(const Field& payload) {
  return github::read_comment_event("issue_comment", payload);
}

}  // namespace

tl::expected<Envelope, Rejection> open(const Headers& headers, std::string body,
                                       const std::string& secret, Instant now) {
  auto envelope = github::open_signed(headers, std::move(body), secret, now);
  if (!envelope && github::is_form(headers)) {  // Gitea does not sign a form's own bytes.
    envelope.error().message += ", and that its content type is application/json";
  }
  return envelope;
}

ReadEvent read(std::string_view event, std::string_view payload) {
  if (event == "issues") {
    return read_payload(payload, read_issues);
  }
  if (event == "issue_comment") {
    return read_payload(payload, read_issue_comment);
  }
  if (event == "pull_request") {
    return read_payload(payload, read_pull_request);
  }
  return unhandled(fmt::format("no rule can be for the event {}", event));
}

}  // namespace troupe::forges::forgejo
