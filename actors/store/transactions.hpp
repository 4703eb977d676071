#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/store/reads.hpp"
#include "messages/backup.hpp"
#include "messages/inbox.hpp"
#include "messages/polling.hpp"
#include "messages/publication.hpp"

// One function for each request that writes or decides. Each loads a view with drivers/store, calls
// a rule in actors/runs, and saves the result. One that returns a failure has written nothing.
namespace troupe {

// runs.cpp
Result<std::vector<Submitted>> perform(Transaction& tx, const SubmitRuns& request);
Result<RunRecord> perform(Transaction& tx, const DispatchRun& request);
Result<RunRecord> perform(Transaction& tx, const CancelRun& request);
Result<RunRecord> perform(Transaction& tx, const RetryRun& request);
Result<RunRecord> perform(Transaction& tx, const MoveChanges& request);
Result<RunRecord> perform(Transaction& tx, const DismissRun& request);

// overviews.cpp. These only read, but they ask the rules what a person may do next.
Result<RunHistory> perform(Transaction& tx, const ShowRun& request);
Result<Inbox> perform(Transaction& tx, const ListInbox& request);

// credentials.cpp
Result<Credential> perform(Transaction& tx, const SaveCredential& request);
Result<Credential> perform(Transaction& tx, const RedeemLink& request);
Result<Credential> perform(Transaction& tx, const RevokeToken& request);
Result<Done> perform(Transaction& tx, const EndSession& request);
Result<Done> perform(Transaction& tx, const NoteCredentialUse& request);
Result<std::optional<Instant>> perform(Transaction& tx, const NoteRepositoryId& request);

// continuations.cpp
Result<Submitted> perform(Transaction& tx, const ContinueRun& request);
Result<Said> perform(Transaction& tx, const SayToRun& request);

// queue.cpp
Result<RunCounts> perform(Transaction& tx, const SetPaused& request);
Result<Claimed> perform(Transaction& tx, const ClaimRuns& request);

// attempts.cpp
Result<std::optional<Assignment>> perform(Transaction& tx, const LoadAssignment& request);
Result<Done> perform(Transaction& tx, const NoteStarted& request);
Result<Done> perform(Transaction& tx, const NoteProgress& request);
Result<Done> perform(Transaction& tx, const NoteSetup& request);
Result<Done> perform(Transaction& tx, const NoteManualRequired& request);
Result<Done> perform(Transaction& tx, const FinishAttempt& request);
Result<Done> perform(Transaction& tx, const LoseAttempt& request);

// follow_ups.cpp
Result<Done> perform(Transaction& tx, const NoteOutbox& request);
Result<Done> perform(Transaction& tx, const AdvanceLoop& request);
Result<Done> perform(Transaction& tx, const SetAside& request);
Result<Done> perform(Transaction& tx, const NoteSettled& request);
Result<Done> perform(Transaction& tx, const NoteNotification& request);

// deliveries.cpp
Result<Done> perform(Transaction& tx, const StoreDelivery& request);
Result<DueDeliveries> perform(Transaction& tx, const NextDeliveries& request);
Result<Done> perform(Transaction& tx, const PostponeDelivery& request);
Result<SubjectHistory> perform(Transaction& tx, const LoadSubjectHistory& request);
Result<Done> perform(Transaction& tx, const DecideDelivery& wanted);
Result<std::vector<Submitted>> perform(Transaction& tx, const FireWebhook& request);

// polls.cpp
Result<DuePoll> perform(Transaction& tx, const NextPoll& request);
Result<Done> perform(Transaction& tx, const SyncWatches& request);
Result<Done> perform(Transaction& tx, const EndWatches& request);
Result<Done> perform(Transaction& tx, const NotePoll& request);

// publications.cpp
Result<DuePublication> perform(Transaction& tx, const NextPublication& request);
Result<std::optional<Publication>> perform(Transaction& tx, const LoadPublication& request);
Result<Done> perform(Transaction& tx, const NotePublication& request);

// schedules.cpp
Result<SyncSchedules::Reply> perform(Transaction& tx, const SyncSchedules& request);
Result<Done> perform(Transaction& tx, const FireTick& request);

// hosted_rules.cpp
Result<StartedRuns> perform(Transaction& tx, const StartRuleRuns& request);
Result<std::vector<RulePause>> perform(Transaction& tx, const ResumeRule& request);
Result<DuePull> perform(Transaction& tx, const TakeDuePull& request);
Result<Done> perform(Transaction& tx, const NotePull& request);

// execs.cpp
Result<ExecTicket> perform(Transaction& tx, const SubmitExec& request);
Result<ExecTicket> perform(Transaction& tx, const ResolveExec& request);
Result<ExecTicket> perform(Transaction& tx, const CancelExec& request);
Result<ExecWork> perform(Transaction& tx, const SweepExecs& request);
Result<Done> perform(Transaction& tx, const NoteExecStarted& request);
Result<Done> perform(Transaction& tx, const FinishExec& request);
void lose_execs(Transaction& tx, const std::string& node);

// nodes.cpp
Result<Done> perform(Transaction& tx, const RenewLease& request);
Result<Done> perform(Transaction& tx, const DrainNode& request);
Result<std::vector<RunId>> perform(Transaction& tx, const RemoveNode& request);

// restoring.cpp
Result<Restored> perform(Transaction& tx, const MarkRestored& request);

// upkeep.cpp
Result<std::vector<AttemptId>> perform(Transaction& tx, const PruneRuns& request);
Result<std::vector<RunId>> perform(Transaction& tx, const ForgetRuns& request);
Result<Done> perform(Transaction& tx, const CheckStore& request);

}  // namespace troupe
