#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "messages/store_requests.hpp"

// These types describe what a forge is told about a family: a status comment, and at the end its
// changes.
namespace troupe {

// Labels are on record before they are changed, since the webhook may come before the answer.
struct LabelEdit {
  Subject subject;
  std::vector<std::string> add;
  std::vector<std::string> remove;
};

// This records how far the family's actions have come.
struct ActionProgress {
  std::size_t done = 0;
  std::optional<LabelEdit> labels;  // The action at hand has only this left to do.
  std::vector<LabelEdit> failed_labels;
  std::optional<int> blocking;       // The review is posted, and so many of its remarks block.
  std::vector<std::string> results;  // These sentences say what was done.
  std::vector<ChainRefusal> refusals;
  bool is_over = false;
};

// This records how far an ended family's changes have come. Each step is stored before the next
// begins.
struct Shipment {
  Changes changes;
  std::optional<std::string> commit;  // The commit is set while it still has to be pushed.
  // The keys are the job's names for its other branches.
  std::map<std::string, std::string> other_commits;
  std::optional<std::string> issue_branch;  // Later runs on the issue build on this branch.
  std::string patch;  // A fork gets this patch, since Troupe never pushes to one.
  std::optional<std::int64_t> pull_number;  // This belongs to `changes.pull_request`.
  bool updates_pull = false;  // The pull request was open before, so its body is another run's.
  bool is_stacked = false;    // The pull request goes into the branch that the work began on.
  std::string pushed;         // This commit has arrived on the forge.
  ActionProgress actions;
};

// This is what the forge shows of a family that is at work, so that no call repeats it.
struct ShownProgress {
  std::string comment_digest;
  std::string pending_commit;  // This commit has the pending status.
};

struct Publication {
  RunHistory family;
  RunSpec spec;
  AttemptId first;
  int version = 0;  // The version rises whenever there is something new to publish.
  int failures = 0;
  std::optional<std::string> comment;  // This is the status comment's id.
  // An earlier call may have made the comment, and its answer been lost.
  bool maybe_commented = false;
  std::optional<ChangeIntent> intent;  // The intent is set once the family has ended.
  bool by_hand = false;
  std::optional<Shipment> shipment;
  std::vector<ActionFile> actions;
  bool has_acted = false;  // The actions were carried out when the family ended.
  ShownProgress shown;
  std::optional<std::string> stop_cause;  // A person has asked on the thread to stop.
  std::string phrase = "@troupe";         // People continue the run with these words.
  std::optional<std::string> page_url;    // The web page shows the run at this address.
};

struct DuePublication {
  std::optional<RunId> root;
  std::string repository;
  std::optional<Instant> next_due;  // This is set if no publication is due now.
};

struct NextPublication {
  using Reply = DuePublication;
  ForgeName forge;
  std::set<std::string> busy;  // The publications of these repositories are skipped.
  bool on_demand_only = false;
};

struct LoadPublication {
  // The reply is empty if the publication has passed to the node with the changes.
  using Reply = std::optional<Publication>;
  RunId root;
};

// Records the result of one step.
struct NotePublication {
  using Reply = Done;
  RunId root;
  std::optional<int> version;  // Without a version, the stored one is meant.
  std::optional<std::string> comment;
  bool comment_is_gone = false;  // The comment that was known has been deleted.
  std::optional<Shipment> shipment;
  bool finished = false;  // Nothing more is to be done for this version.
  std::optional<Instant> retry_at;
  std::string trouble;
  std::optional<RuleRunEnd> rule_run;  // A cron rule's run has this in its last step.
  std::optional<ShownProgress> shown;
  std::optional<Instant> refresh_at;  // The family is at work, so its comment is due again then.
};

}  // namespace troupe
