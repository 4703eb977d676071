#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "messages/budgets.hpp"
#include "messages/changes.hpp"
#include "messages/continuation.hpp"
#include "messages/evidence.hpp"
#include "messages/family.hpp"
#include "messages/ids.hpp"
#include "messages/loop.hpp"
#include "messages/network.hpp"
#include "messages/outcome.hpp"
#include "messages/rule_history.hpp"
#include "messages/run_spec.hpp"

namespace troupe {

enum class Source : std::uint8_t { manual, cron, forge, dispatch, chain, loop, webhook };

constexpr auto names(Source /*tag*/) {
  using enum Source;
  return name_table<Source>({{manual, "manual"},
                             {cron, "cron"},
                             {forge, "forge"},
                             {dispatch, "dispatch"},
                             {chain, "chain"},
                             {loop, "loop"},
                             {webhook, "webhook"}});
}

// An Origin says what started a run.
struct Origin {
  Source source = Source::manual;
  std::optional<std::string> trigger;
  std::optional<std::string> pattern;
  std::optional<Instant> scheduled_for;
};

// A NewRun is a run that is about to be stored.
struct NewRun {
  RunId id;
  std::optional<std::string> key;  // The key is unique among the runs of one source.
  Origin origin;
  Lineage lineage;
  RunSpec spec;
  WorkerKind kind = WorkerKind::plain;
  std::filesystem::path workspace;  // The family reserves this real path. Only a root has one.
  std::string placement;  // Nodes with this name or label may take a root. If it is empty, all may.
  int max_attempts = 1;
  BudgetCharge charge;
  bool on_demand = false;  // The run was submitted to a node that a command started.
  std::vector<Declaration> declared;
  std::optional<RunId> continues;
};

// A FamilyContext is what a run other than the root takes over from its family.
struct FamilyContext {
  AttemptId base;  // This is the last attempt that did work and completed.
  std::vector<Declaration> declared;
  std::vector<PromptOutcome> findings;  // The findings and the task are for a repair.
  std::string task;
  std::optional<AttemptId> failed_check;  // This attempt found that the changes fail the check.
};

// A ForgeContext is what the root of a family on a hosted repository starts from.
struct ForgeContext {
  std::vector<FiredEvent> events;     // The first started the run. Without a subject there is none.
  std::optional<std::string> branch;  // The run builds on this branch if its pull request is open.
  std::optional<AttemptId> resumes;   // The run goes on with this attempt's conversation.
  std::vector<PreviousRun> previous;  // These are a cron rule's earlier runs, newest first.
  std::vector<std::string> own_commits;  // Troupe has lately pushed these for the subject.
};

// An Assignment is what a worker session needs to know about its attempt.
struct Assignment {
  AttemptId attempt;
  Origin origin;
  Lineage lineage;
  // This is the family's first attempt on this node, which recorded the state before the family.
  AttemptId first;
  std::optional<FamilyContext> family_context;
  std::optional<ForgeContext> forge_context;
  RunSpec spec;
  WorkerKind kind = WorkerKind::plain;
  std::string boot_id;  // This is the boot id at the claim.
  // This counts the attempts since the run was submitted or retried by hand, including this one.
  int tries = 1;
  int max_attempts = 1;
  bool began = false;  // A keeper has been seen, so none may be started again.
  bool cancel_requested = false;
  // The turns are those of the earlier attempts that `tries` counts. Tokens and cost are those of
  // the whole family.
  Usage used;
  bool spent = false;  // An earlier attempt has called a model.
  std::optional<EarlierWork> earlier;
  std::vector<Message> messages;
  int messages_given = 0;      // Earlier attempts were given the messages up to this number.
  bool starts_afresh = false;  // The agent has failed to load the earlier conversation.
  Duration time_used{};        // Attempts that a message has cut short share one `timeout`.
};

struct AttemptRecord {
  int number = 0;
  RunState state = RunState::running;
  std::optional<Verdict> verdict;
  std::string node;
  std::optional<Pids> pids;
  Usage usage;
  std::vector<RefusedHost> refused_hosts;
  Instant started_at;
  std::optional<Instant> ended_at;
  std::string waiting;  // This says why a running attempt is waiting for its provider.
};

struct SubjectNumber {
  SubjectKind kind = SubjectKind::issue;
  std::int64_t number = 0;
};

struct RunRecord {
  RunId id;
  std::optional<std::string> key;
  Origin origin;
  Lineage lineage;
  std::string title;
  std::string driver;
  std::optional<std::string> model;
  std::optional<std::string> flow;
  std::optional<std::string> command;
  std::optional<std::string> folder;
  std::optional<RepositoryName> hosted;
  std::optional<SubjectNumber> about;
  RunState state = RunState::queued;
  std::optional<Verdict> verdict;
  Instant created_at;
  std::optional<Instant> retry_at;
  std::optional<Instant> ended_at;
  std::vector<AttemptRecord> attempts;
  std::optional<Network> network;  // Only a run that was refused a host has this.
  std::optional<AttemptId> layer;  // This attempt's layer holds the changes.
  Changes changes;
  std::vector<RunId> children;
  std::vector<ChainRefusal> refusals;
  std::optional<SetupRecord> setup;
  std::optional<CheckRecord> checks;
  std::optional<LoopRecord> loop;
  std::optional<Usage> family_usage;  // Only a root that other runs followed has this.
  std::optional<Instant> held_until;  // A held run starts by this time, if that is known.
  std::optional<RunId> continues;
  std::optional<RunId> continued_by;
  bool awaits_answer = false;  // The verdict's message is a question that is still open.
  bool is_dismissed = false;   // A person has taken the run out of the inbox since it ended.
};

Usage total_usage(const RunRecord& run);

// Lists each refusal of any attempt once, in the order of the hosts.
std::vector<RefusedHost> refused_hosts(const RunRecord& run);

inline bool is_blocked_by_check(const RunRecord& run) {
  return run.checks && run.checks->result != CheckResult::passed && run.loop &&
         run.loop->state == LoopState::blocked;
}

// Returns whether the run was stopped before its work was done, and is worth continuing.
bool is_left_unfinished(const RunRecord& run);

// The changes of a child or a repair that completed are part of its root's.
inline const RunId& changes_owner(const RunRecord& run) {
  const bool shared = run.state == RunState::completed && keeps_changes(run.lineage.role);
  return shared ? run.lineage.root : run.id;
}

enum class EventKind : std::uint8_t {
  submitted,
  held,
  claimed,
  setup,
  started,
  adopted,
  provider_waiting,
  provider_answered,
  manual_required,
  cancel_requested,
  attempt_ended,
  retry_scheduled,
  ended,
  follow_up_due,
  outbox_read,
  loop_ended,
  changes_pending,
  changes_settled,
  notify_due,
  notify_delayed,
  notified,
  notify_failed,
  requeued,
  tick_skipped,
  delivery_stored,
  delivery_decided,
  poll_due,
  joined,
  publication_due,
  publication_delayed,
  paused,
  resumed,
  exec_asked,
  exec_decided,
  exec_cancelling,
  exec_finished,
  node_joined,
  node_lost,
  node_draining,
  corrected,
  superseded,
  pull_request_changed,
  rule_paused,
  rule_resumed,
  continued,
  message,
  message_given,
  dismissed,
};

constexpr auto names(EventKind /*tag*/) {
  using enum EventKind;
  return name_table<EventKind>({{submitted, "submitted"},
                                {held, "held"},
                                {claimed, "claimed"},
                                {setup, "setup"},
                                {started, "started"},
                                {adopted, "adopted"},
                                {provider_waiting, "provider-waiting"},
                                {provider_answered, "provider-answered"},
                                {manual_required, "manual-required"},
                                {cancel_requested, "cancel-requested"},
                                {attempt_ended, "attempt-ended"},
                                {retry_scheduled, "retry-scheduled"},
                                {ended, "ended"},
                                {follow_up_due, "follow-up-due"},
                                {outbox_read, "outbox-read"},
                                {loop_ended, "loop-ended"},
                                {changes_pending, "changes-pending"},
                                {changes_settled, "changes-settled"},
                                {notify_due, "notify-due"},
                                {notify_delayed, "notify-delayed"},
                                {notified, "notified"},
                                {notify_failed, "notify-failed"},
                                {requeued, "requeued"},
                                {tick_skipped, "tick-skipped"},
                                {delivery_stored, "delivery-stored"},
                                {delivery_decided, "delivery-decided"},
                                {poll_due, "poll-due"},
                                {joined, "joined"},
                                {publication_due, "publication-due"},
                                {publication_delayed, "publication-delayed"},
                                {paused, "paused"},
                                {resumed, "resumed"},
                                {exec_asked, "exec.asked"},
                                {exec_decided, "exec.decided"},
                                {exec_cancelling, "exec.cancelling"},
                                {exec_finished, "exec.finished"},
                                {node_joined, "node-joined"},
                                {node_lost, "node-lost"},
                                {node_draining, "node-draining"},
                                {corrected, "corrected"},
                                {superseded, "superseded"},
                                {pull_request_changed, "pull-request-changed"},
                                {rule_paused, "rule-paused"},
                                {rule_resumed, "rule-resumed"},
                                {continued, "continued"},
                                {message, "message"},
                                {message_given, "message-given"},
                                {dismissed, "dismissed"}});
}

// A Recorder says who recorded the end of an attempt.
enum class Recorder : std::uint8_t { worker_session, worker_supervisor, user };

constexpr auto names(Recorder /*tag*/) {
  using enum Recorder;
  return name_table<Recorder>({{worker_session, "worker-session"},
                               {worker_supervisor, "worker-supervisor"},
                               {user, "user"}});
}

// An Event is a row of the journal.
struct Event {
  EventKind kind = EventKind::submitted;
  std::optional<RunId> run;
  std::optional<int> attempt;
  std::optional<RunState> state;
  std::optional<Reason> reason;
  std::string message;
  std::optional<Recorder> by;
  Instant at;
  std::string who;  // This person or token asked for what led to the event. It may be empty.
};

// To answer is to continue a run that has asked a question.
enum class RunAction : std::uint8_t {
  answer,
  say,
  collect,
  go_on,
  apply,
  retry,
  undo,
  cancel,
  dismiss
};

constexpr auto names(RunAction /*tag*/) {
  using enum RunAction;
  return name_table<RunAction>({{answer, "answer"},
                                {say, "say"},
                                {collect, "collect"},
                                {go_on, "continue"},
                                {apply, "apply"},
                                {retry, "retry"},
                                {undo, "undo"},
                                {cancel, "cancel"},
                                {dismiss, "dismiss"}});
}

struct CostMark {
  Instant at;
  double usd = 0;  // This much had been spent by then.
};

struct RunHistory {
  RunRecord run;
  std::vector<Event> timeline;
  std::vector<RunRecord> members;  // For a root, this is the rest of its family, oldest first.
  std::optional<RunId> behind;  // A queued root waits for this open family, which holds its folder.

  // Only the reply to ShowRun has these.
  std::string task;
  std::optional<std::string> subject_url;
  std::vector<RunAction> actions;
  std::vector<CostMark> spending;
};

struct RunCounts {
  bool paused = false;
  std::map<RunState, std::int64_t> runs;  // Every state has an entry.
  BudgetCharge today;                     // This is what was spent, without what is reserved.
};

}  // namespace troupe
