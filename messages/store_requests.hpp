#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "messages/access.hpp"
#include "messages/actions.hpp"
#include "messages/failure.hpp"
#include "messages/network.hpp"
#include "messages/run.hpp"

// What can be asked of the store. Each request is atomic, and is answered after its commit. All
// but RetryRun, MoveChanges and SayToRun can be sent again when the answer went missing. The
// journal names a request's `who` as the cause of its events.
namespace troupe {

// A user may name a run by the start of its id.
struct RunPrefix {
  std::string text;
};

struct Submitted {
  RunRecord run;
  bool replayed = false;  // The key was known, and `run` is the earlier run that has it.
};

struct SubmitRuns {
  using Reply = std::vector<Submitted>;
  std::vector<NewRun> runs;
  std::string who;
};

// Stores the run, unless `per_hour` runs have been dispatched within the last hour.
struct DispatchRun {
  using Reply = RunRecord;
  NewRun run;
  int per_hour = 0;
  std::string who;
};

struct FindRun {
  using Reply = RunHistory;
  RunPrefix run;
};

struct FindSpec {
  using Reply = RunSpec;
  RunId run;
};

// Finds a run as FindRun does, with all else that a person is shown of it.
struct ShowRun {
  using Reply = RunHistory;
  RunPrefix run;
};

// Finds the repository of the run that has exactly this id, and fails unless it is within the
// scope.
struct FindRunInScope {
  using Reply = std::optional<RepositoryName>;
  RunId run;
  Scope scope;
};

struct ListRuns {
  using Reply = std::vector<RunRecord>;  // The newest run is first.
  std::optional<RunState> state;
  int limit = 50;
  bool only_open = false;
  std::optional<RunPrefix> before;  // Only runs that are older than this one are listed.
  std::optional<std::string> repository;
  std::optional<std::string> trigger;
  std::optional<Instant> since;
  std::vector<std::string> words;  // Each must occur in the run's record, in any case.
  bool only_roots = false;
  Scope scope;
};

struct CountRuns {
  using Reply = RunCounts;
  Instant day_start;
};

// Asks whether an on-demand node has anything left to do.
struct HasOnDemandWork {
  using Reply = bool;
};

struct SetPaused {
  using Reply = RunCounts;
  bool paused = false;
  Instant day_start;
  std::string who;
};

// Ends a run that has no worker, and asks the session of any other run to stop its worker.
// Cancelling a root cancels its family.
struct CancelRun {
  using Reply = RunRecord;
  RunPrefix run;
  bool on_demand = false;
  std::string who;
};

// Queues a run that has ended for a new round of attempts.
struct RetryRun {
  using Reply = RunRecord;
  RunPrefix run;
  bool on_demand = false;
  std::string who;
};

// Stores a run that goes on with an ended one. If that has been done, the reply is the earlier run.
struct ContinueRun {
  using Reply = Submitted;
  RunPrefix run;
  std::string task;
  SpendingLimits limits;  // A limit that is not set here is the one that the work began with.
  bool on_demand = false;
  bool may_raise_limits = true;
  std::string who;
};

struct Said {
  RunRecord run;  // This is the run of the family that is at work.
  Message message;
};

struct SayToRun {
  using Reply = Said;
  RunPrefix run;
  std::string text;
  std::string who;
};

struct Hold {
  RunId run;
  std::string message;
  Reason reason = Reason::over_budget;
  std::optional<Instant> until;
};

struct Candidate {
  RunId id;
  std::filesystem::path workspace;
  bool needs_slot = true;
  std::optional<Instant> retry_at;  // Between two attempts, a run keeps its workspace.
  BudgetCharge charge;              // A retry was admitted before, and is not charged again.
  std::optional<Hold> hold;         // A held run has its present hold here.
  std::string repository;  // It is FORGE:NAME if the run makes a checkout, and otherwise empty.
};

struct QueueView {
  bool paused = false;
  int running = 0;                          // This counts the runs on this node alone.
  std::vector<std::filesystem::path> busy;  // Families are using these workspaces.
  std::vector<Candidate> candidates;        // Open families come first, then the oldest runs.
  std::map<Window, BudgetCharge> charged;   // It is zero unless some candidate has a charge.
  std::set<std::string> checking_out;       // Runs on this node are checking these out.
};

struct Admission {
  std::vector<RunId> runs;
  std::vector<Hold> holds;            // These holds are new, or their cause has changed.
  std::vector<RunId> released;        // The cause of these runs' holds has passed.
  bool awaits_budget = false;         // Some run is held for lack of budget.
  std::optional<Instant> look_again;  // A run that waits may be able to start at this time.
  bool awaits_checkout = false;       // Some run waits for another's checkout of its repository.
};

struct Claimed {
  Admission admission;
  int running = 0;  // This many runs were running before the claim.
  bool paused = false;
};

// Reads the head of the queue, and opens an attempt for each run that `choose` admits. That is one
// step, so that no other node can take the same run, folder or budget in between.
struct ClaimRuns {
  using Reply = Claimed;
  int slots = 0;
  std::function<Admission(const QueueView&)> choose;
  std::map<Window, Instant> window_starts;
  // An on-demand node has some shell's environment, in which a service's runs would be refused.
  bool on_demand_only = false;
  std::string node;
  std::string boot_id;
  std::filesystem::path state;
};

struct RunningAttempts {
  std::vector<AttemptId> own;
  std::vector<AttemptId> unwanted;  // These are among `own`, and are cancelled or superseded.
  std::vector<AttemptId> orphaned;  // These are on nodes that have been given up.
};

struct ListRunning {
  using Reply = RunningAttempts;
};

struct LoadAssignment {
  using Reply = std::optional<Assignment>;  // It is empty once the attempt no longer runs.
  AttemptId attempt;
};

struct NoteStarted {
  using Reply = Done;
  AttemptId attempt;
  Pids pids;
  bool adopted = false;
};

// Stores what a running attempt has spent so far, and whether it is waiting for its provider.
struct NoteProgress {
  using Reply = Done;
  AttemptId attempt;
  Usage usage;
  std::string waiting;
};

struct NoteSetup {
  using Reply = Done;
  AttemptId attempt;
  SetupRecord setup;
};

struct NoteManualRequired {
  using Reply = Done;
  AttemptId attempt;
};

// Only the first verdict of an attempt counts. For a superseded attempt, only the usage does.
struct FinishAttempt {
  using Reply = Done;
  AttemptId attempt;
  Verdict verdict;
  Recorder by = Recorder::worker_session;
  Instant ended_at;
  std::optional<Instant> retry_at;
  std::optional<Pids> pids;
  Usage usage;
  std::vector<RefusedHost> refused_hosts;
  std::optional<ChangeIntent> layer;  // It is set if the attempt had a layer of changes.
  bool has_outbox = false;
  bool may_be_torn = false;  // It completed, but a reboot came before its files were synced.
  bool is_void = false;      // The attempt could not begin, so it does not count as a try.
  bool wants_check = false;
  std::optional<CheckRun> check;
  int messages_given = 0;
  bool goes_on = false;  // A further attempt follows at once, and does not count as a try.
  std::string who;
};

// Finds the run that has waited longest for this kind of follow-up.
struct NextFollowUp {
  using Reply = std::optional<RunId>;
  FollowUp kind = FollowUp::outbox;
};

// This is what the runs that follow from a completed run need to know about it.
struct ParentRun {
  AttemptId attempt;
  AttemptId first;  // This is the family's first attempt on this node.
  Origin origin;
  Lineage lineage;
  RunSpec spec;
  bool on_demand = false;
  std::vector<Declaration> declared;  // The family has declared these changes so far.
  std::optional<LoopRecord> loop;
  std::vector<ActionFile> actions;   // The family has asked for these so far.
  std::optional<RunRecord> awaited;  // This is the run that `loop` awaits.
};

struct LoadParent {
  using Reply = ParentRun;
  RunId run;
};

// Only the first reading of an outbox counts.
struct NoteOutbox {
  using Reply = Done;
  RunId parent;
  std::vector<NewRun> children;
  std::vector<Declaration> declared;
  std::vector<ChainRefusal> refusals;
  std::string remark;
  std::optional<std::string> halt;  // If it is set, the family stops for this reason.
  std::vector<ActionFile> actions;
};

// Stores the Loop's next step, if the run that it follows on is still the awaited one.
struct AdvanceLoop {
  using Reply = Done;
  RunId root;
  std::optional<RunId> after;
  LoopRecord loop;
  std::optional<NewRun> next;
};

// Gives up on a follow-up that cannot be carried out. Its family ends as incomplete.
struct SetAside {
  using Reply = Done;
  RunId run;
  FollowUp kind = FollowUp::outbox;
  std::string cause;
};

struct Unsettled {
  RunId run;
  AttemptId layer;
  ChangeIntent intent = ChangeIntent::keep;
  std::vector<AttemptId> superseded;  // `layer` includes these earlier layers of the family.
  std::filesystem::path folder;
};

struct ListUnsettled {
  using Reply = std::vector<Unsettled>;
};

struct NoteSettled {
  using Reply = Done;
  Unsettled work;
  Changes changes;
};

// Asks for changes that were kept to be applied, or for applied ones to be undone.
struct MoveChanges {
  using Reply = RunRecord;
  RunPrefix run;
  ChangeIntent intent = ChangeIntent::apply;
  bool on_demand = false;
  std::string who;
};

// Takes a run out of the inbox, until it ends again.
struct DismissRun {
  using Reply = RunRecord;
  RunPrefix run;
  std::string who;
};

// Makes these the known cron rules. A rule that is new, or whose schedule changed, starts from now.
struct SyncSchedules {
  using Reply = std::map<std::string, Instant>;  // Each rule has ticked up to its time.
  std::map<std::string, std::string> schedules;
};

// Stores the run of a cron tick, unless the tick is known or the rule's last run is still open.
struct FireTick {
  using Reply = Done;
  std::string rule;
  Instant tick;
  NewRun run;
  // A run that an earlier node left running may long have ended. Until it has been seen running
  // after this time, the request fails as unavailable.
  std::optional<Instant> node_started_at;
};

// Deletes a batch of runs that ended long ago. Their attempts are remembered until a later request
// reports their folders as removed, so that a crash leaves no folder behind.
struct PruneRuns {
  using Reply = std::vector<AttemptId>;  // The folders of these attempts are to be removed.
  Instant ended_before;
  std::vector<AttemptId> removed;
};

// Says whether a family is deleted even if it has changes that were neither applied nor published.
enum class KeptWork : std::uint8_t { spare, discard };

// Deletes these families at a user's request, apart from those that no longer meet the conditions.
struct ForgetRuns {
  using Reply = std::vector<RunId>;  // These roots are no longer stored.
  std::vector<RunId> roots;
  Instant ended_before;
  KeptWork kept = KeptWork::spare;
};

}  // namespace troupe
