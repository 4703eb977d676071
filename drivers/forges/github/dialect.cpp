#include "drivers/forges/github/dialect.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "drivers/forges/proof.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::github {
namespace {

// A deleted account gives nobody. Gitea gives its own actors, such as Actions, ids below zero.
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

std::int64_t read_number(const Field& subject) {
  const auto number = subject["number"].number();
  if (number <= 0) {
    subject["number"].reject("above zero");
  }
  return number;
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

Instant read_time(const Field& time) {
  const auto instant = parse_time(time.text());
  if (!instant) {
    time.reject("a time");
  }
  return instant.value_or(Instant());
}

Comment read_comment(const Field& comment) {
  return {.id = comment["id"].id(),
          .author = read_person(comment["user"]).value_or(Person()),
          .body = comment["body"].text_or_empty(),
          .created_at = comment["created_at"].text_or_empty()};
}

PullHead read_head(const Field& pull) {
  PullHead head{.branch = pull["head"]["ref"].text(),
                .commit = pull["head"]["sha"].text(),
                .fetch_ref = fmt::format("refs/pull/{}/head", read_number(pull)),
                .base_branch = pull["base"]["ref"].text()};
  if ((head.commit.size() != 40 && head.commit.size() != 64) ||
      head.commit.find_first_not_of("0123456789abcdef") != std::string::npos) {
    pull["head"]["sha"].reject("a commit's id");
  }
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
  return event;
}

ReadEvent read_comment_event(std::string_view name, const Field& payload) {
  if (payload["action"].text() != "created") {
    return unhandled_action(name, payload);
  }
  auto event = read_event(EventType::comment, name, payload);
  event.comment = read_comment(payload["comment"]);
  event.identity = event.comment->id;
  return event;
}

ReadEvent read_pull_event(const Field& payload, std::string_view pushed) {
  const auto action = payload["action"].text();
  if (action != "opened" && action != "reopened" && action != pushed) {
    return unhandled_action("pull_request", payload);
  }
  auto event = read_event(EventType::pull_request, "pull_request", payload);
  if (action != "reopened") {
    event.change = action == pushed ? PullChange::pushed : PullChange::opened;
  }
  event.identity = fmt::format("{} {}", payload["pull_request"]["head"]["sha"].text(),
                               payload["pull_request"]["updated_at"].text_or_empty());
  return event;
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
