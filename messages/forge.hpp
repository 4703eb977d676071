#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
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

struct RepositoryName {
  ForgeName forge;
  std::string repository;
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

// A RemarkPlace says where in a pull request's diff a comment stands.
struct RemarkPlace {
  std::string path;
  int line = 0;  // This is 0 for a whole file. An outdated remark has the line that it was made on.
  std::optional<int> start_line;
  std::string hunk;    // This is empty where the forge does not tell.
  std::string thread;  // All remarks of one conversation share this.
  std::string review;  // The remark was submitted with this review, if the forge has such a thing.
  bool is_resolved = false;
  bool is_on_old_side = false;  // The line is one that the pull request deletes.
};

struct Comment {
  std::string id;
  Person author;
  std::string body;
  std::string created_at;  // The time is as the forge wrote it.
  std::optional<RemarkPlace> place;
  std::vector<std::string> attachments;  // The forge lists these addresses as the comment's own.
};

struct Review {
  std::string id;
  std::string state;  // The state is approved, changes_requested or commented.
  std::string body;
  Person author;
  std::string submitted_at;
  std::vector<Comment> remarks;  // Only an event's review has these, once it has been completed.
};

enum class CiState : std::uint8_t { pending, passed, failed };

constexpr auto names(CiState /*tag*/) {
  using enum CiState;
  return name_table<CiState>({{pending, "pending"}, {passed, "passed"}, {failed, "failed"}});
}

// A CiCheck is one job of the forge's CI, or one commit status.
struct CiCheck {
  std::string name;
  CiState state = CiState::pending;
  std::string description;
  std::string url;
  std::string log_id;  // The forge's driver finds the log by this. It is empty if there is none.
  std::optional<Instant> ended_at;
};

struct PullHead {
  std::string branch;
  std::string commit;
  std::string fetch_ref;   // This ref of the base repository leads to `commit`, also for a fork.
  bool from_fork = false;  // This is also true where the forge does not tell.
  std::string base_branch;
};

// Each type of event has its own kind of rule.
enum class EventType : std::uint8_t { label, comment, pull_request, issue, ci, conflict };

constexpr auto names(EventType /*tag*/) {
  using enum EventType;
  return name_table<EventType>({{label, "label"},
                                {comment, "comment"},
                                {pull_request, "pull_request"},
                                {issue, "issue"},
                                {ci, "ci"},
                                {conflict, "conflict"}});
}

// A SubjectChange says what an event did to its subject, whatever the forge calls it.
enum class SubjectChange : std::uint8_t {
  other,
  opened,
  pushed,
  relabelled,
  reopened,
  made_ready,  // The pull request is no longer a draft.
  reviewed,
  assigned,
  closed,  // This includes a merge.
};

constexpr auto names(SubjectChange /*tag*/) {
  using enum SubjectChange;
  return name_table<SubjectChange>({{other, "other"},
                                    {opened, "opened"},
                                    {pushed, "pushed"},
                                    {relabelled, "relabelled"},
                                    {reopened, "reopened"},
                                    {made_ready, "made-ready"},
                                    {reviewed, "reviewed"},
                                    {assigned, "assigned"},
                                    {closed, "closed"}});
}

// A LaterEdit has changed an item's text or a fork's head after an event. It is harmless if one of
// the suspects may write.
struct LaterEdit {
  std::vector<Person> suspects;
  bool is_push = false;
  bool is_guess = false;  // The forge tells only that something has changed.
};

// A poll finds an event after the fact, and so knows what has happened since.
struct Hindsight {
  std::optional<std::string> undone;         // This says what has made the event void.
  std::vector<std::string> standing_labels;  // These are the labels without those taken off since.
  std::vector<LaterEdit> edits;
  std::vector<std::string> repeated_labels;  // Their change was made again. They are in lower case.
};

// As a forge sends them, two types of event name only a repository. A `ci` event says that a check
// of `head.commit` has ended, and a `conflict` event that a branch has moved. Where CI has tested a
// merge, its event names the pull request too, and `complete` finds the head that was merged.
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
  SubjectChange change = SubjectChange::other;
  std::optional<Comment> comment;
  std::optional<Review> review;
  // The identity is the comment, commit or label, and the forge's time for it. With the subject and
  // the action, it tells this event from all others, and stays the same when the event is delivered
  // again.
  std::string identity;
  // This is by the forge's clock. A webhook's time may be later than the deed, but not earlier.
  std::optional<Instant> at;
  std::optional<Hindsight> polled;
  bool is_closed = false;  // The subject was closed or merged at the time.
  bool is_draft = false;
  std::vector<std::string> assignees;
  // Where a delivery does not name its review, it may stand for these too. They are not stored.
  std::vector<Review> similar_reviews;
  // This is for the forge's driver, and is not stored either.
  std::optional<CiCheck> started_check;
  // Troupe finds these three out by itself.
  bool is_own_pull = false;
  std::vector<CiCheck> failed_checks;
  std::vector<std::string> conflicts;

  // Failed CI on the default branch is about no issue and no pull request.
  [[nodiscard]] bool has_subject() const { return subject.number > 0; }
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
  max_rounds,
  stranger_limit,
  nothing_to_do,
  rule_skipped,
  undone,
  too_old,
  changed_since,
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
                                   {internal_error, "internal-error"},
                                   {max_rounds, "max-rounds"},
                                   {stranger_limit, "stranger-limit"},
                                   {nothing_to_do, "nothing-to-do"},
                                   {rule_skipped, "rule-skipped"},
                                   {undone, "undone"},
                                   {too_old, "too-old"},
                                   {changed_since, "changed-since"}});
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
  bool is_routine = false;  // Nothing is wrong, but it is too early for the answer.
};

inline tl::unexpected<ForgeError> too_early(std::string why) {
  return tl::unexpected(ForgeError{.message = std::move(why), .is_routine = true});
}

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

// ActionLimits say which labels and how many issues a rule's jobs may ask for.
struct ActionLimits {
  std::vector<std::string> labels;  // These are globs.
  int issues = 0;

  friend bool operator==(const ActionLimits&, const ActionLimits&) = default;
};

// A HostedRepository is a repository on a forge, as the workspace of a run.
struct HostedRepository {
  ForgeName forge;
  RepositoryRef repository;
  // The work is based on this branch, or else on the default branch.
  std::optional<std::string> branch;
  Publish publish = Publish::changes;
  WhileOpen while_open = WhileOpen::skip;
  ActionLimits actions;
  std::vector<SubjectKind> context;  // The job gets a list of the repository's items of each kind.

  friend bool operator==(const HostedRepository&, const HostedRepository&) = default;
};

// A run that labels have started is wanted while one of `any` and each of `all` is there.
struct NeededLabels {
  std::vector<std::string> any;
  std::vector<std::string> all;

  friend bool operator==(const NeededLabels&, const NeededLabels&) = default;
};

// A RunSubject is the issue or pull request that a run is about.
struct RunSubject {
  Subject subject;
  std::string title;          // The title is shortened.
  int rule = 0;               // This is the index of the rule that matched.
  bool resume = false;        // The run goes on with the conversation of the subject's last run.
  bool was_closed = false;    // The subject was closed before the event already.
  bool for_stranger = false;  // Someone who may not write to the repository has started the run.
  NeededLabels labels;
  std::optional<std::string> status;  // The run's review sets the commit status of this name.
  std::string commit;                 // This was the pull request's head at the latest event.

  friend bool operator==(const RunSubject&, const RunSubject&) = default;
};

enum class PullFate : std::uint8_t { open, merged, closed };

constexpr auto names(PullFate /*tag*/) {
  using enum PullFate;
  return name_table<PullFate>({{open, "open"}, {merged, "merged"}, {closed, "closed"}});
}

// An Item is an issue or a pull request as it stands now.
struct Item {
  Subject subject;
  std::string title;
  std::string body;
  std::string url;
  Person author;
  std::vector<std::string> labels;
  PullFate fate = PullFate::open;
  std::string created_at;
  std::string updated_at;
  std::vector<std::string> attachments;  // The forge lists these addresses as the item's own.
  std::optional<PullHead> head;
  bool is_draft = false;
  bool is_mergeable = false;  // This is also false while the forge does not know.
};

// Returns the event with the item as its subject.
ForgeEvent about_item(ForgeEvent event, const Item& item);

// A FiredEvent has started a run, or joined it.
struct FiredEvent {
  std::string delivery;
  ForgeEvent event;
  bool is_request = true;  // A person who may start runs has caused the event.
};

// Returns a subject's key. A family locks that key in place of a folder, so it has no slash.
std::string subject_key(const ForgeName& forge, const Subject& subject);

// A Remote says where git finds a repository.
struct Remote {
  std::string url;            // The URL is made from the config, never from a payload.
  std::string authorization;  // This is the value of that HTTP header, and a secret.
};

}  // namespace troupe
