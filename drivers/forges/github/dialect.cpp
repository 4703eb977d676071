#include "drivers/forges/github/dialect.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "drivers/forges/proof.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::github {
namespace {

std::int64_t read_number(const Field& subject) {
  const auto number = subject["number"].number();
  if (number <= 0) {
    subject["number"].reject("above zero");
  }
  return number;
}

std::string read_commit(const Field& sha) {
  auto commit = sha.text();
  if ((commit.size() != 40 && commit.size() != 64) ||
      commit.find_first_not_of("0123456789abcdef") != std::string::npos) {
    sha.reject("a commit's id");
  }
  return commit;
}

}  // namespace

tl::expected<Envelope, Rejection> open_signed(const Headers& headers, std::string body,
                                              const std::string& secret, Instant /*now*/) {
  const auto signature = header_of(headers, "x-hub-signature-256");
  if (!same_secret(signature, "sha256=" + to_hex(hmac_sha256(secret, body)))) {
    return reject(401, "X-Hub-Signature-256 is missing or wrong; check the webhook's secret");
  }
  Envelope envelope{header_of(headers, "x-github-delivery"), header_of(headers, "x-github-event"),
                    std::move(body)};
  if (envelope.id.empty() || envelope.event.empty()) {
    return reject(400, "a delivery needs the headers X-GitHub-Delivery and X-GitHub-Event");
  }
  if (std::max(envelope.id.size(), envelope.event.size()) > max_name_bytes) {
    return reject(400, "X-GitHub-Delivery and X-GitHub-Event may have up to 200 bytes each");
  }
  return envelope;
}

bool is_form(const Headers& headers) {
  return header_of(headers, "content-type").starts_with("application/x-www-form-urlencoded");
}

// Gitea gives its own actors, such as Actions, ids below zero.
std::optional<Person> read_person(const Field& user) {
  const auto login = user["login"].text_or_empty();
  if (login.empty() || login == "ghost" || login == "Ghost") {
    return std::nullopt;
  }
  const auto id = user["id"].id();
  return Person{id, login, user["type"].text_or_empty() == "Bot" || id.starts_with('-')};
}

RepositoryRef read_repository(const Field& repository) {
  const auto name = repository["full_name"].text();
  const auto is_part = [](std::string_view part) {
    return reading::is_word(part, "-_.") && part != "." && part != "..";
  };
  const auto parts = reading::split(name, '/');
  if (parts.size() != 2 || !std::ranges::all_of(parts, is_part)) {
    repository["full_name"].reject("OWNER/NAME");
  }
  return {.full_name = name};
}

Instant read_time(const Field& time) {
  const auto instant = parse_time(time.text());
  if (!instant) {
    time.reject("a time");
  }
  return instant.value_or(Instant());
}

std::vector<std::string> read_assets(const Field& owner) {
  std::vector<std::string> addresses;
  for (const auto& asset : owner["assets"].items()) {
    addresses.push_back(asset["browser_download_url"].text());
  }
  return addresses;
}

Comment read_comment(const Field& comment) {
  return {.id = comment["id"].id(),
          .author = read_person(comment["user"]).value_or(Person()),
          .body = comment["body"].text_or_empty(),
          .created_at = comment["created_at"].text_or_empty(),
          .attachments = read_assets(comment)};
}

PullHead read_head(const Field& pull) {
  PullHead head{.branch = pull["head"]["ref"].text(),
                .commit = read_commit(pull["head"]["sha"]),
                .fetch_ref = fmt::format("refs/pull/{}/head", read_number(pull)),
                .base_branch = pull["base"]["ref"].text()};
  const auto source = pull["head"]["repo"]["full_name"].text_or_empty();
  // Gitea names the pull request's own ref where it has no branch: a deleted one, or AGit's.
  head.from_fork = source.empty() || source != pull["base"]["repo"]["full_name"].text_or_empty() ||
                   head.branch == head.fetch_ref;
  return head;
}

ForgeEvent read_event(EventType type, std::string_view name, const Field& payload) {
  const auto pull = payload["pull_request"];
  const auto subject = name.starts_with("pull_request") ? pull : payload["issue"];
  const bool is_pull = pull || subject["pull_request"];
  ForgeEvent event{.type = type,
                   .event = std::string(name),
                   .action = payload["action"].text(),
                   .subject = {.repository = read_repository(payload["repository"]),
                               .kind = is_pull ? SubjectKind::pull_request : SubjectKind::issue,
                               .number = read_number(subject)},
                   .title = subject["title"].text(),
                   .body = subject["body"].text_or_empty(),
                   .url = subject["html_url"].text_or_empty(),
                   .actor = read_person(payload["sender"]),
                   .head = pull ? std::optional(read_head(pull)) : std::nullopt};
  for (const auto& label : subject["labels"].items()) {
    event.labels.push_back(label["name"].text());
  }
  event.at = parse_time(subject["updated_at"].text_or_empty());
  event.is_closed = subject["state"].text_or_empty() == "closed";
  event.is_draft = subject["draft"].flag() || subject["pull_request"]["draft"].flag();
  return event;
}

ReadEvent read_comment_event(std::string_view name, const Field& payload) {
  if (payload["action"].text() != "created") {
    return unhandled_action(name, payload);
  }
  auto event = read_event(EventType::comment, name, payload);
  event.comment = read_comment(payload["comment"]);
  event.identity = event.comment->id;
  event.at = parse_time(event.comment->created_at);
  return event;
}

ReadEvent read_issue_event(const Field& payload) {
  using enum SubjectChange;
  const auto change = from_name<SubjectChange>(payload["action"].text());
  if (change != opened && change != assigned && change != closed) {
    return unhandled_action("issues", payload);
  }
  auto event = read_event(EventType::issue, "issues", payload);
  event.change = *change;
  for (const auto& assignee : payload["issue"]["assignees"].items()) {
    event.assignees.push_back(assignee["login"].text_or_empty());
  }
  event.identity = payload["issue"]["updated_at"].text_or_empty();
  return event;
}

ForgeEvent ci_event(std::string_view name, const Field& payload, const Field& commit) {
  return {.type = EventType::ci,
          .event = std::string(name),
          .subject = {read_repository(payload["repository"])},
          .head = PullHead{.commit = read_commit(commit)}};
}

ReadEvent read_status_event(const Field& payload) {
  if (payload["state"].text() == "pending") {
    return unhandled("the check is still pending");
  }
  return ci_event("status", payload, payload["sha"]);
}

ReadEvent read_push_event(const Field& payload) {
  return ForgeEvent{.type = EventType::conflict,
                    .event = "push",
                    .subject = {read_repository(payload["repository"])}};
}

ReadEvent read_pull_event(const Field& payload, std::string_view pushed) {
  const std::map<std::string_view, SubjectChange> changes{
      {"opened", SubjectChange::opened},
      {"reopened", SubjectChange::reopened},
      {pushed, SubjectChange::pushed},
      {"ready_for_review", SubjectChange::made_ready},
      {"closed", SubjectChange::closed}};
  const auto change = changes.find(payload["action"].text());
  if (change == changes.end()) {
    return unhandled_action("pull_request", payload);
  }
  auto event = read_event(EventType::pull_request, "pull_request", payload);
  event.change = change->second;
  event.identity = fmt::format("{} {}", payload["pull_request"]["head"]["sha"].text(),
                               payload["pull_request"]["updated_at"].text_or_empty());
  return event;
}

ForgeEvent with_webhook_names(ForgeEvent polled) {
  using enum SubjectChange;
  static const std::map<EventType, std::string_view> events{
      {EventType::label, "issues"},
      {EventType::issue, "issues"},
      {EventType::comment, "issue_comment"},
      {EventType::pull_request, "pull_request"},
      {EventType::ci, "status"},
      {EventType::conflict, "push"}};
  static const std::map<SubjectChange, std::string_view> actions{{other, ""},
                                                                 {pushed, "synchronize"},
                                                                 {relabelled, "labeled"},
                                                                 {made_ready, "ready_for_review"},
                                                                 {reviewed, "review_submitted"}};
  const auto change = polled.type == EventType::label ? relabelled : polled.change;
  polled.event = polled.review ? "pull_request_review" : events.at(polled.type);
  polled.action = actions.contains(change) ? actions.at(change) : name_of(change);
  polled.action = polled.type == EventType::comment ? "created" : polled.action;
  return polled;
}

ReadEvent unhandled_action(std::string_view name, const Field& payload) {
  const auto action = payload["action"].text();
  if (action.size() > max_name_bytes) {
    payload["action"].reject("a word");
  }
  return unhandled(fmt::format("no rule can be for the action {} of {}", action, name));
}

std::string label_identity(Instant time, Labels labels) {
  std::ranges::sort(labels);
  return fmt::format("{} {}", format_instant(time), fmt::join(labels, ","));
}

Instant time_in(const std::string& label_identity) {
  return parse_time(label_identity.substr(0, label_identity.find(' '))).value_or(Instant());
}

std::string closing_words(const Subject& issue) { return fmt::format("Closes #{}", issue.number); }

}  // namespace troupe::forges::github
