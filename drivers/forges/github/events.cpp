#include "drivers/forges/github/events.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include <curl/curl.h>
#include <fmt/core.h>

#include "drivers/forges/github/remarks.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::github {
namespace {

using namespace std::chrono_literals;

std::string form_decoded(std::string text) {
  std::ranges::replace(text, '+', ' ');
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> bytes(
      curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &size), curl_free);
  return bytes ? std::string(bytes.get(), static_cast<std::size_t>(size)) : "";
}

// The labels that an issue is opened with come in `opened`, and then in a `labeled` each, which
// may be stamped later, even by the comment that Troupe has made meanwhile.
Instant time_of_change(const Field& subject, const Field& sender) {
  const auto updated = read_time(subject["updated_at"]);
  const auto created = subject["created_at"] ? read_time(subject["created_at"]) : updated;
  const bool by_opener =
      subject["user"]["login"].text_or_empty() == sender["login"].text_or_empty();
  return by_opener && updated - created <= 30s ? created : updated;
}

// Labels that change together come one to a delivery, each with the set that they all left. So
// that those are one event, their action and their identity are the same.
ForgeEvent read_label_change(EventType type, std::string_view name, const Field& payload) {
  auto event = read_event(type, name, payload);
  Labels before;
  if (event.action != "opened") {
    // The payload names no label if the label itself was deleted.
    const auto label = payload["label"]["name"].text_or_empty();
    before = event.labels;
    std::erase(before, label);
    if (event.action == "unlabeled" && !label.empty()) {
      before.push_back(label);
    }
  }
  event.action = "labeled";
  event.labels_before = std::move(before);
  const auto subject = payload[type == EventType::label ? "issue" : "pull_request"];
  event.identity = label_identity(time_of_change(subject, payload["sender"]), event.labels);
  return event;
}

bool is_about_a_label(const std::string& action) {
  return action == "labeled" || action == "unlabeled";
}

ReadEvent read_issues(const Field& payload) {
  const auto action = payload["action"].text();
  const bool opens_with_labels = action == "opened" && !payload["issue"]["labels"].items().empty();
  if (opens_with_labels || is_about_a_label(action)) {
    auto event = read_label_change(EventType::label, "issues", payload);
    event.change = opens_with_labels ? SubjectChange::opened : SubjectChange::other;
    return event;
  }
  auto event = read_issue_event(payload);
  // Only the new assignee counts, or a rule for one person would fire again for each further one.
  if (event && event->change == SubjectChange::assigned && payload["assignee"]) {
    event->assignees = {payload["assignee"]["login"].text()};
  }
  return event;
}

ReadEvent read_pull_request(const Field& payload) {
  if (!is_about_a_label(payload["action"].text())) {
    return read_pull_event(payload, "synchronize");
  }
  auto event = read_label_change(EventType::pull_request, "pull_request", payload);
  event.change = SubjectChange::relabelled;
  return event;
}

// A review and each of its remarks come by themselves, in any order. All become the same event.
ForgeEvent as_review(ForgeEvent event, Review review) {
  review.author = event.actor.value_or(Person());
  event.type = EventType::pull_request;
  event.action = "review_submitted";
  event.change = SubjectChange::reviewed;
  event.identity = review.id;
  // The pull request in the payload may be as it was before the review.
  event.at = std::max(event.at, parse_time(review.submitted_at));
  event.review = std::move(review);
  return event;
}

ReadEvent read_review(const Field& payload) {
  if (payload["action"].text() != "submitted") {
    return unhandled_action("pull_request_review", payload);
  }
  const auto review = payload["review"];
  return as_review(read_event(EventType::pull_request, "pull_request_review", payload),
                   {.id = review["id"].id(),
                    .state = reading::lower_case(review["state"].text()),
                    .body = review["body"].text_or_empty(),
                    .submitted_at = review["submitted_at"].text_or_empty()});
}

ReadEvent read_issue_comment(const Field& payload) {
  return read_comment_event("issue_comment", payload);
}

ReadEvent read_comment_on_a_line(const Field& payload) {
  return read_comment_event("pull_request_review_comment", payload).map([&](ForgeEvent event) {
    event.comment = read_remark(payload["comment"]);
    event.identity = event.comment->id;
    const auto review = event.comment->place.value().review;
    if (review.empty()) {
      return event;
    }
    return as_review(std::move(event), {.id = review});
  });
}

ReadEvent read_push(const Field& payload) {
  if (!payload["ref"].text().starts_with("refs/heads/") || payload["deleted"].flag()) {
    return unhandled("the push has moved no branch");
  }
  return read_push_event(payload).map([&](ForgeEvent event) {
    // Only this payload gives the time as a number of seconds.
    if (const auto time = payload["repository"]["pushed_at"]; time && !time.is_text()) {
      const auto seconds = std::clamp<std::int64_t>(time.number(), 0, UINT32_MAX);
      event.at = Instant(std::chrono::seconds(seconds));
    }
    return event;
  });
}

// Each of these payloads has its run, job or suite under the name of the event.
bool is_about_a_check(std::string_view event) {
  return event == "workflow_run" || event == "workflow_job" || event == "check_run" ||
         event == "check_suite";
}

ReadEvent read_ended_check(std::string_view name, const Field& payload) {
  if (payload["action"].text() != "completed") {
    return unhandled_action(name, payload);
  }
  const auto check = payload[name];
  auto event = ci_event(name, payload, check["head_sha"]);
  event.at =
      parse_time(check[check["completed_at"] ? "completed_at" : "updated_at"].text_or_empty());
  return event;
}

ReadEvent read_ended_status(const Field& payload) {
  return read_status_event(payload).map([&](ForgeEvent event) {
    event.at = parse_time(payload["updated_at"].text_or_empty());
    return event;
  });
}

}  // namespace

tl::expected<Envelope, Rejection> open(const Headers& headers, std::string body,
                                       const std::string& secret, Instant now) {
  constexpr std::string_view parameter = "payload=";
  auto envelope = open_signed(headers, std::move(body), secret, now);
  if (envelope && is_form(headers) && envelope->payload.starts_with(parameter)) {
    const auto form = envelope->payload.substr(parameter.size());
    envelope->payload = form_decoded(form.substr(0, form.find('&')));
  }
  return envelope;
}

ReadEvent read(std::string_view event, std::string_view payload) {
  static const std::map<std::string_view, ReadEvent (*)(const Field&)> readers{
      {"issues", read_issues},
      {"issue_comment", read_issue_comment},
      {"pull_request", read_pull_request},
      {"pull_request_review", read_review},
      {"pull_request_review_comment", read_comment_on_a_line},
      {"push", read_push},
      {"status", read_ended_status}};
  if (is_about_a_check(event)) {
    return read_payload(payload, std::bind_front(read_ended_check, event));
  }
  const auto reader = readers.find(event);
  if (reader == readers.end()) {
    return unhandled(fmt::format("no rule can be for the event {}", event));
  }
  return read_payload(payload, reader->second);
}

std::string git_root(const std::string& api_root) {
  constexpr std::string_view enterprise = "/api/v3";
  constexpr std::string_view cloud = "https://api.";
  if (api_root == "https://api.github.com" ||
      (api_root.starts_with(cloud) && api_root.ends_with(".ghe.com"))) {
    return "https://" + api_root.substr(cloud.size());
  }
  return api_root.substr(
      0, api_root.size() - (api_root.ends_with(enterprise) ? enterprise.size() : 0));
}

}  // namespace troupe::forges::github
