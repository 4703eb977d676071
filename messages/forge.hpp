#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <tl/expected.hpp>

#include "messages/names.hpp"
#include "messages/time.hpp"

// These types describe what happens on a forge, in terms that all forges share. Every text in them
// is untrusted.
namespace troupe {

// A forge's type is an index into the build's list of forges. No value has a name in code, so what
// is particular to a type stays in its folder.
enum class ForgeType : std::uint8_t {};

std::span<const Named<ForgeType>> names(ForgeType tag);

// A forge's name is its key under `forges` in the config.
struct ForgeName {
  std::string text;

  friend std::strong_ordering operator<=>(const ForgeName&, const ForgeName&) = default;
};

struct RepositoryRef {
  std::string full_name;  // This is the name that people write, and that `on.repos` matches.
  std::string locator;    // This is whatever else the forge's driver needs to find the repository.

  friend std::strong_ordering operator<=>(const RepositoryRef&, const RepositoryRef&) = default;
};

enum class SubjectKind : std::uint8_t { issue, pull_request };

constexpr auto names(SubjectKind /*tag*/) {
  using enum SubjectKind;
  return name_table<SubjectKind>({{issue, "issue"}, {pull_request, "pull_request"}});
}

// A Subject is an issue, a work item or a pull request.
struct Subject {
  RepositoryRef repository;
  SubjectKind kind = SubjectKind::issue;
  std::int64_t number = 0;
  // A work item has only a project for a repository. A rule's `repository` completes the name.
  bool in_project = false;

  friend std::strong_ordering operator<=>(const Subject&, const Subject&) = default;
};

struct Person {
  std::string id;
  std::string login;
  bool is_bot = false;
};

// An Author is the name and address on a commit.
struct Author {
  std::string name;
  std::string email;

  friend bool operator==(const Author&, const Author&) = default;
};

struct Comment {
  std::string id;
  Person author;
  std::string body;
  std::string created_at;  // The time is as the forge wrote it.
};

struct Review {
  std::string id;
  std::string state;  // The state is approved, changes_requested or commented.
  std::string body;
};

struct PullHead {
  std::string branch;
  std::string commit;
  std::string fetch_ref;   // This ref of the base repository leads to `commit`, also for a fork.
  bool from_fork = false;  // This is also true where the forge does not tell.
  std::string base_branch;
};

// Each type of event has its own kind of rule.
enum class EventType : std::uint8_t { label, comment, pull_request };

constexpr auto names(EventType /*tag*/) {
  using enum EventType;
  return name_table<EventType>(
      {{label, "label"}, {comment, "comment"}, {pull_request, "pull_request"}});
}

// A PullChange says what a pull request's event means, whatever the forge calls it.
enum class PullChange : std::uint8_t { other, opened, pushed, relabelled };

constexpr auto names(PullChange /*tag*/) {
  using enum PullChange;
  return name_table<PullChange>(
      {{other, "other"}, {opened, "opened"}, {pushed, "pushed"}, {relabelled, "relabelled"}});
}

struct ForgeEvent {
  EventType type = EventType::label;
  std::string event;  // This is the forge's name for the event.
  // This is the forge's name for the action. For a pull request, it is spelled as in a rule.
  std::string action;
  Subject subject;
  std::string title;
  std::string body;
  std::string url;
  // This person commented, labelled, pushed or reviewed. It is never a guess.
  std::optional<Person> actor;
  std::vector<std::string> labels;
  // This is absent where the forge does not tell.
  std::optional<std::vector<std::string>> labels_before;
  std::optional<PullHead> head;
  PullChange change = PullChange::other;
  std::optional<Comment> comment;
  std::optional<Review> review;
  // The identity is the comment, commit or label, and the forge's time for it. With the subject and
  // the action, it tells this event from all others, and stays the same when the event is delivered
  // again.
  std::string identity;
};

enum class IgnoreReason : std::uint8_t {
  self,
  bot,
  author_unknown,
  author_not_allowed,
  no_matching_trigger,
  unhandled_event,
  duplicate,
  invalid_payload,
  lookup_failed,
  internal_error,
};

constexpr auto names(IgnoreReason /*tag*/) {
  using enum IgnoreReason;
  return name_table<IgnoreReason>({{self, "self"},
                                   {bot, "bot"},
                                   {author_unknown, "author-unknown"},
                                   {author_not_allowed, "author-not-allowed"},
                                   {no_matching_trigger, "no-matching-trigger"},
                                   {unhandled_event, "unhandled-event"},
                                   {duplicate, "duplicate"},
                                   {invalid_payload, "invalid-payload"},
                                   {lookup_failed, "lookup-failed"},
                                   {internal_error, "internal-error"}});
}

// This says why a delivery starts nothing.
struct Ignored {
  IgnoreReason reason = IgnoreReason::unhandled_event;
  std::string message;
};

// A ForgeError says why a call to a forge, or to its git server, failed. The message holds no
// secret.
struct ForgeError {
  enum class Kind : std::uint8_t {
    transient,  // The forge is down, or limits the rate. The call may have taken effect.
    denied,     // The token is missing, wrong, or lacks a permission. An operator can fix that.
    absent,     // What the call is about does not exist.
    refused,    // The forge will not do that.
  };

  Kind kind = Kind::transient;
  std::string message;
  std::optional<Duration> retry_after;
};

template <class T>
using ForgeResult = tl::expected<T, ForgeError>;

enum class Publish : std::uint8_t { changes, comment, none };

constexpr auto names(Publish /*tag*/) {
  using enum Publish;
  return name_table<Publish>({{changes, "changes"}, {comment, "comment"}, {none, "none"}});
}

// WhileOpen says what a cron rule's tick does while the rule's pull request is open.
enum class WhileOpen : std::uint8_t { skip, update };

constexpr auto names(WhileOpen /*tag*/) {
  return name_table<WhileOpen>({{WhileOpen::skip, "skip"}, {WhileOpen::update, "update"}});
}

// A HostedRepository is a repository on a forge, as the workspace of a run.
struct HostedRepository {
  ForgeName forge;
  RepositoryRef repository;
  // The work is based on this branch, or else on the default branch.
  std::optional<std::string> branch;
  Publish publish = Publish::changes;
  WhileOpen while_open = WhileOpen::skip;

  friend bool operator==(const HostedRepository&, const HostedRepository&) = default;
};

// A RunSubject is the issue or pull request that a run is about.
struct RunSubject {
  Subject subject;
  std::string title;    // The title is shortened.
  int rule = 0;         // This is the index of the rule that matched.
  bool resume = false;  // The run goes on with the conversation of the subject's last run.

  friend bool operator==(const RunSubject&, const RunSubject&) = default;
};

enum class PullFate : std::uint8_t { open, merged, closed };

constexpr auto names(PullFate /*tag*/) {
  using enum PullFate;
  return name_table<PullFate>({{open, "open"}, {merged, "merged"}, {closed, "closed"}});
}

// A FiredEvent has started a run, or joined it.
struct FiredEvent {
  std::string delivery;
  ForgeEvent event;
};

// A Remote says where git finds a repository.
struct Remote {
  std::string url;            // The URL is made from the config, never from a payload.
  std::string authorization;  // This is the value of that HTTP header, and a secret.
};

}  // namespace troupe
