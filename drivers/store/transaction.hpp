#pragma once

#include <optional>
#include <vector>

#include "drivers/store/database.hpp"
#include "messages/cluster.hpp"
#include "messages/deliveries.hpp"
#include "messages/exec.hpp"
#include "messages/monitoring.hpp"
#include "messages/publication.hpp"
#include "messages/store_requests.hpp"

namespace troupe {

// An open transaction, and what it has added to the journal.
struct Transaction {
  sql::Database& db;
  const std::string& node;  // For which it acts. Empty outside a cluster.
  Instant now;
  std::vector<Event> events;
  NotifyOn notify_on;

  void journal(Event event);

  // The one place where a stored run changes state. An end, and a hold, come with their reason.
  void move_run(const RunId& run, RunState from, RunState to,
                const std::optional<Verdict>& verdict = std::nullopt);

  void count(RunState state, int change);
};

// What the last attempt of a run left behind.
struct AttemptOutputs {
  std::optional<ChangeIntent> layer;
  bool has_outbox = false;
};

// One function for each request. One that returns a failure has written nothing.

// history.cpp
Result<RunHistory> perform(Transaction& tx, const FindRun& request);
Result<std::vector<RunRecord>> perform(Transaction& tx, const ListRuns& request);
Result<Census> perform(Transaction& tx, const CountRuns& request);
Result<RunRecord> find_run(Transaction& tx, const RunPrefix& prefix);
std::vector<AttemptRecord> load_attempts(Transaction& tx, const RunId& id);
RunRecord load_run(Transaction& tx, const RunId& id);
std::vector<RunId> run_ids(const sql::Rows& rows);

// runs.cpp
Result<std::vector<Submitted>> perform(Transaction& tx, const SubmitRuns& request);
Result<RunRecord> perform(Transaction& tx, const DispatchRun& request);
Result<RunRecord> perform(Transaction& tx, const CancelRun& request);
Result<RunRecord> perform(Transaction& tx, const RetryRun& request);
std::optional<RunId> find_twin(Transaction& tx, const NewRun& run);
void end_run(Transaction& tx, const RunId& run, RunState from, const Verdict& verdict,
             const AttemptOutputs& outputs = {});
void insert_run(Transaction& tx, const NewRun& run);

// queue.cpp
Result<Census> perform(Transaction& tx, const SetPaused& request);
Result<bool> perform(Transaction& tx, const HasOnDemandWork& request);
Result<Claimed> perform(Transaction& tx, const ClaimRuns& request);

// holds.cpp
void hold(Transaction& tx, const Hold& wish);
void release(Transaction& tx, const RunId& run);

// attempts.cpp
Result<RunningAttempts> perform(Transaction& tx, const ListRunning& request);
Result<Done> perform(Transaction& tx, const NoteStarted& request);
Result<Done> perform(Transaction& tx, const NoteProgress& request);
Result<Done> perform(Transaction& tx, const NoteManualRequired& request);
Result<Done> perform(Transaction& tx, const FinishAttempt& request);
std::vector<AttemptId> attempt_ids(const sql::Rows& rows);

// families.cpp
void follow_end(Transaction& tx, const RunId& run, const AttemptOutputs& outputs);
void advance_family(Transaction& tx, const RunId& root);
void close_family(Transaction& tx, const RunId& root, const std::optional<LoopRecord>& loop);
void halt_family(Transaction& tx, const RunId& root, const std::string& cause);
bool is_halted(Transaction& tx, const RunId& root);
bool is_family_open(Transaction& tx, const RunId& root);
std::vector<RunId> members_of(Transaction& tx, const RunId& root);

// follow_ups.cpp
Result<std::optional<RunId>> perform(Transaction& tx, const NextFollowUp& request);
Result<ParentRun> perform(Transaction& tx, const LoadParent& request);
Result<Done> perform(Transaction& tx, const NoteOutbox& request);
Result<Done> perform(Transaction& tx, const AdvanceLoop& request);
Result<Done> perform(Transaction& tx, const SetAside& request);

// assignments.cpp
Result<std::optional<Assignment>> perform(Transaction& tx, const LoadAssignment& request);
Result<RunSpec> load_spec(Transaction& tx, const RunId& run);
AttemptId first_attempt(Transaction& tx, const RunId& root);
AttemptId first_attempt_here(Transaction& tx, const RunId& root);

// changes.cpp
Result<std::vector<Unsettled>> perform(Transaction& tx, const ListUnsettled& request);
Result<Done> perform(Transaction& tx, const NoteSettled& request);
Result<RunRecord> perform(Transaction& tx, const MoveChanges& request);
void note_changes(Transaction& tx, const RunId& run, const Changes& changes);
void intend_changes(Transaction& tx, const RunId& run, ChangeIntent intent);

// deliveries.cpp
Result<Done> perform(Transaction& tx, const StoreDelivery& request);
Result<DueDelivery> perform(Transaction& tx, const NextDelivery& request);
Result<Done> perform(Transaction& tx, const PostponeDelivery& request);
Result<std::vector<Delivery>> perform(Transaction& tx, const ListDeliveries& request);
Result<Delivery> perform(Transaction& tx, const FindDelivery& request);

// forge_runs.cpp
Result<SubjectHistory> perform(Transaction& tx, const LoadSubjectHistory& request);
Result<Done> perform(Transaction& tx, const DecideDelivery& request);
Result<ForgeContext> load_forge_context(Transaction& tx, const RunId& root);

// publications.cpp
Result<DuePublication> perform(Transaction& tx, const NextPublication& request);
Result<std::optional<Publication>> perform(Transaction& tx, const LoadPublication& request);
Result<Done> perform(Transaction& tx, const NotePublication& request);
bool announce(Transaction& tx, const RunId& run);

// spending.cpp
Result<std::vector<Spent>> perform(Transaction& tx, const ListSpending& request);
void book_admission(Transaction& tx, const RunId& run);
void book_usage(Transaction& tx, const FinishAttempt& finish);
void book_attempt(Transaction& tx, const FinishAttempt& finish);
Usage family_usage(Transaction& tx, const RunId& root);
BudgetCharge spent_since(Transaction& tx, Instant start);
BudgetCharge charged_since(Transaction& tx, Instant start);

// schedules.cpp
Result<SyncSchedules::Reply> perform(Transaction& tx, const SyncSchedules& request);
Result<Done> perform(Transaction& tx, const FireTick& request);

// execs.cpp
Result<ExecTicket> perform(Transaction& tx, const SubmitExec& submit);
Result<ExecTicket> perform(Transaction& tx, const ResolveExec& resolve);
Result<ExecTicket> perform(Transaction& tx, const CancelExec& cancel);
Result<ExecReceipt> perform(Transaction& tx, const FindExec& find);
Result<std::vector<ExecReceipt>> perform(Transaction& tx, const ListExecs& list);
Result<ExecWork> perform(Transaction& tx, const SweepExecs& sweep);
Result<Done> perform(Transaction& tx, const NoteExecStarted& note);
Result<Done> perform(Transaction& tx, const FinishExec& request);
void lose_execs(Transaction& tx, const std::string& node);

// monitoring.cpp
Result<Done> perform(Transaction& tx, const CheckStore& request);
Result<FindLastRuns::Reply> perform(Transaction& tx, const FindLastRuns& request);
Result<Measurements> perform(Transaction& tx, const ReadMeasurements& request);
void note_success(Transaction& tx, const RunId& root);

// notifications.cpp
Result<std::optional<Notification>> perform(Transaction& tx, const NextNotification& request);
Result<Done> perform(Transaction& tx, const NoteNotifying& request);
void notify_of_end(Transaction& tx, const RunId& run, const Verdict& verdict);
void notify_of_block(Transaction& tx, const RunId& root, const LoopRecord& loop);

// nodes.cpp
Result<Done> perform(Transaction& tx, const RenewLease& request);
Result<std::vector<Member>> perform(Transaction& tx, const ListNodes& request);
Result<Done> perform(Transaction& tx, const DrainNode& request);
void check_identity(Transaction& tx, const std::string& identity);
void rename_node(Transaction& tx, const std::string& old_name);

// lost_work.cpp
Result<Done> perform(Transaction& tx, const LoseAttempt& request);
void take_over_from(Transaction& tx, const std::string& lost);
void take_back_work(Transaction& tx);
void write_off_files(Transaction& tx);
void keep_stranded_changes(Transaction& tx);
bool supersede_lost(Transaction& tx, const RunId& run);

// retention.cpp
Result<std::vector<AttemptId>> perform(Transaction& tx, const PruneRuns& request);
Result<std::vector<RunId>> perform(Transaction& tx, const ForgetRuns& request);

}  // namespace troupe
