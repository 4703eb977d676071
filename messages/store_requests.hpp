#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "messages/failure.hpp"
#include "messages/run.hpp"

// What can be asked of the store. Each request is atomic, and is answered after its commit. All
// but RetryRun and MoveChanges can be sent again when the answer went missing.
namespace troupe {

// A run's id, or the start of one.
struct RunPrefix {
  std::string text;
};

struct Submitted {
  RunRecord run;
  bool replayed = false;  // Its key was known, and this is the earlier run.
};

struct SubmitRuns {
  using Reply = std::vector<Submitted>;
  std::vector<NewRun> runs;
};

// As SubmitRuns, unless so many runs have been dispatched within the last hour.
struct DispatchRun {
  using Reply = RunRecord;
  NewRun run;
  int per_hour = 0;
};

struct FindRun {
  using Reply = RunHistory;
  RunPrefix run;
};

struct ListRuns {
  using Reply = std::vector<RunRecord>;  // Newest first.
  std::optional<RunState> state;
  int limit = 50;
  bool only_open = false;
  std::optional<RunPrefix> before;  // Only runs that are older than this one.
};

struct CountRuns {
  using Reply = Census;
  Instant day_start;
};

// Whether an on-demand node has anything left to do.
struct HasOnDemandWork {
  using Reply = bool;
};

struct SetPaused {
  using Reply = Census;
  bool paused = false;
  Instant day_start;
};

// Ends a run that has no worker. For one that has, notes the wish for its session. A root takes its
// family with it.
struct CancelRun {
  using Reply = RunRecord;
  RunPrefix run;
};

// Queues a run that has ended for a new round of attempts.
struct RetryRun {
  using Reply = RunRecord;
  RunPrefix run;
  bool on_demand = false;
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
  BudgetCharge charge;              // Nothing for a retry, which was admitted before.
  std::optional<Hold> hold;         // Why it is held, if it is.
  std::string repository;  // The hosted repository that it checks out, with its forge, or empty.
};

struct QueueView {
  bool paused = false;
  int running = 0;                          // On this node.
  std::vector<std::filesystem::path> busy;  // Workspaces that a family holds.
  std::vector<Candidate> candidates;        // Open families' next runs, then the oldest first.
  std::map<Window, BudgetCharge> charged;   // Only where a candidate draws on the budgets.
  std::set<std::string> checking_out;       // Repositories that a run on this node is checking out.
};

struct Admission {
  std::vector<RunId> runs;
  std::vector<Hold> holds;            // Holds that are new, or whose cause has changed.
  std::vector<RunId> released;        // Held runs whose cause has passed.
  bool awaits_budget = false;         // Some run is, or stays, held.
  std::optional<Instant> look_again;  // When the next retry falls due.
  bool awaits_checkout = false;       // Some run waits for another's checkout of its repository.
};

struct Claimed {
  Admission admission;
  int running = 0;  // Before the claim.
  bool paused = false;
};

// Reads the head of the queue, and opens an attempt for each run that `choose` admits. That is one
// step, so that no other node can take the same run, folder or budget in between.
struct ClaimRuns {
  using Reply = Claimed;
  int slots = 0;
  std::function<Admission(const QueueView&)> choose;
  std::map<Window, Instant> window_starts;
  // Such a node has some shell's environment, in which a service's runs would be refused.
  bool on_demand_only = false;
  std::string node;
  std::string boot_id;
  std::filesystem::path state;
};

struct RunningAttempts {
  std::vector<AttemptId> own;
  std::vector<AttemptId> unwanted;  // Those among them that are cancelled or superseded.
  std::vector<AttemptId> orphaned;  // On nodes that have been given up.
};

struct ListRunning {
  using Reply = RunningAttempts;
};

struct LoadAssignment {
  using Reply = std::optional<Assignment>;  // None once the attempt no longer runs.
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

struct NoteManualRequired {
  using Reply = Done;
  AttemptId attempt;
};

// Only the first verdict of an attempt counts. Of one that was superseded, only the usage does.
struct FinishAttempt {
  using Reply = Done;
  AttemptId attempt;
  Verdict verdict;
  Recorder by = Recorder::worker_session;
  Instant ended_at;
  std::optional<Instant> retry_at;
  std::optional<Pids> pids;
  Usage usage;
  std::vector<std::string> refused_hosts;
  std::optional<ChangeIntent> layer;  // For its changes, if it had a layer and is the last attempt.
  bool has_outbox = false;
  bool is_void = false;  // It could not begin, and the next attempt counts as the first.
};

// The run that has waited longest for this.
struct NextFollowUp {
  using Reply = std::optional<RunId>;
  FollowUp kind = FollowUp::outbox;
};

// A completed run, as the runs that follow from it need to know it.
struct ParentRun {
  AttemptId attempt;
  AttemptId first;  // Of its family.
  Origin origin;
  Lineage lineage;
  RunSpec spec;
  bool on_demand = false;
  std::vector<Declaration> declared;  // By its family so far.
  std::optional<LoopRecord> loop;
  std::optional<RunRecord> awaited;  // As `loop` names it.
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
  std::optional<std::string> halt;  // Why the family cannot go on.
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
  std::vector<AttemptId> superseded;  // Earlier layers of the family, which `layer` includes.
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
};

struct ListSpending {
  using Reply = std::vector<Spent>;
  Instant since;
};

// Makes these the known cron rules. One that is new, or whose schedule changed, starts from now.
struct SyncSchedules {
  using Reply = std::map<std::string, Instant>;  // For each rule, how far its ticks are dealt with.
  std::map<std::string, std::string> schedules;
};

// Stores the run of a cron tick, unless the tick is known or the rule's last run is still open.
struct FireTick {
  using Reply = Done;
  std::string rule;
  Instant tick;
  NewRun run;
  // A run that an earlier node left running may long have ended. Until it has been seen at work
  // after this time, the request fails as unavailable.
  std::optional<Instant> node_started_at;
};

// Deletes a batch of runs that ended long ago. Their attempts are remembered until a later request
// reports their folders as removed, so that a crash leaves no folder behind.
struct PruneRuns {
  using Reply = std::vector<AttemptId>;  // Folders to remove.
  Instant ended_before;
  std::vector<AttemptId> removed;
};

// Whether a family is deleted even if it has changes that were neither applied nor published.
enum class KeptWork : std::uint8_t { spare, discard };

// Deletes these families at a user's wish, apart from those that no longer meet the conditions.
struct ForgetRuns {
  using Reply = std::vector<RunId>;  // The roots that are gone.
  std::vector<RunId> roots;
  Instant ended_before;
  KeptWork kept = KeptWork::spare;
};

}  // namespace troupe
