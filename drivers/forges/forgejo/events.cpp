#include "drivers/forges/forgejo/events.hpp"

#include <map>

#include <fmt/core.h>

#include "drivers/forges/github/dialect.hpp"
#include "messages/text/strings.hpp"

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
  const bool has_labels = action == "opened" && !payload["issue"]["labels"].items().empty();
  if (!has_labels && !is_about_labels(action)) {
    return github::read_issue_event(payload);
  }
  auto event = read_label_change(EventType::label, "issues", payload);
  event.change = has_labels ? SubjectChange::opened : SubjectChange::other;
  return event;
}

ReadEvent read_pull_request(const Field& payload) {
  const auto action = payload["action"].text();
  if (action == "edited" && is_draft_title(payload["changes"]["title"]["from"].text_or_empty()) &&
      !payload["pull_request"]["draft"].flag()) {
    auto event = github::read_event(EventType::pull_request, "pull_request", payload);
    event.action = "ready_for_review";
    event.change = SubjectChange::made_ready;
    event.identity = payload["pull_request"]["updated_at"].text_or_empty();
    return event;
  }
  if (!is_about_labels(action)) {
    return github::read_pull_event(payload, "synchronized");
  }
  auto event = read_label_change(EventType::pull_request, "pull_request", payload);
  event.change = SubjectChange::relabelled;
  return event;
}

// The payload has no id for the review. Until `complete` has found that, a time stands in for it.
ReadEvent read_review(const Field& payload) {
  const auto type = payload["review"]["type"].text();
  auto event = github::read_event(EventType::pull_request, "pull_request_review", payload);
  event.action = "review_submitted";
  event.change = SubjectChange::reviewed;
  event.review = {.state = type.ends_with("approved") ? "approved" : "commented",
                  .body = payload["review"]["content"].text_or_empty(),
                  .author = event.actor.value_or(Person())};
  if (type.ends_with("rejected")) {
    event.review->state = "changes_requested";
  }
  event.identity = payload["pull_request"]["updated_at"].text_or_empty();
  return event;
}

// Forgejo's own CI sends no `status`.
ReadEvent read_action_run(const Field& payload) {
  return github::ci_event("action_run", payload["run"], payload["run"]["commit_sha"]);
}

// The statuses tell how a job ends. This event only tells the id under which its log will be.
ReadEvent read_workflow_job(const Field& payload) {
  if (payload["action"].text() != "in_progress") {
    return github::unhandled_action("workflow_job", payload);
  }
  const auto job = payload["workflow_job"];
  auto event = github::ci_event("workflow_job", payload, job["head_sha"]);
  event.started_check = {.url = job["html_url"].text(), .log_id = job["id"].id()};
  return event;
}

ReadEvent read_issue_comment(const Field& payload) {
  return github::read_comment_event("issue_comment", payload);
}

}  // namespace

bool is_draft_title(const std::string& title) {
  const auto folded = reading::lower_case(title);
  return folded.starts_with("wip:") || folded.starts_with("[wip]");
}

tl::expected<Envelope, Rejection> open(const Headers& headers, std::string body,
                                       const std::string& secret, Instant now) {
  auto envelope = github::open_signed(headers, std::move(body), secret, now);
  if (!envelope && github::is_form(headers)) {  // Gitea does not sign a form's own bytes.
    envelope.error().message += ", and that its content type is application/json";
  }
  return envelope;
}

ReadEvent read(std::string_view event, std::string_view payload) {
  static const std::map<std::string_view, ReadEvent (*)(const Field&)> readers{
      {"issues", read_issues},
      {"issue_comment", read_issue_comment},
      {"pull_request", read_pull_request},
      {"pull_request_approved", read_review},
      {"pull_request_rejected", read_review},
      {"pull_request_comment", read_review},
      {"push", github::read_push_event},
      {"status", github::read_status_event},
      {"workflow_job", read_workflow_job},
      {"action_run_failure", read_action_run},
      {"action_run_success", read_action_run}};
  const auto reader = readers.find(event);
  if (reader == readers.end()) {
    return unhandled(fmt::format("no rule can be for the event {}", event));
  }
  return read_payload(payload, reader->second);
}

}  // namespace troupe::forges::forgejo
