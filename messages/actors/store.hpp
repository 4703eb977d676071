#pragma once

#include <optional>
#include <vector>

#include "messages/actors/basics.hpp"
#include "messages/cluster.hpp"
#include "messages/deliveries.hpp"
#include "messages/exec.hpp"
#include "messages/monitoring.hpp"
#include "messages/publication.hpp"
#include "messages/store_requests.hpp"

namespace troupe {

// From the store to itself: commit what has gathered.
struct Flush {};

// From the store after a commit, to the actors that act on changes. Of the events of other nodes
// it knows only the kinds.
struct Committed {
  std::vector<Event> events;
  std::optional<Claimed> claimed;  // Where the transaction ended with a claim.
};

// Another node has committed events of these kinds. With none, it may have committed anything.
struct CommittedElsewhere {
  std::vector<EventKind> kinds;
};

using StoreActor = Inspectable::extend<
    Answers<SubmitRuns>, Answers<DispatchRun>, Answers<FindRun>, Answers<ListRuns>,
    Answers<CountRuns>, Answers<HasOnDemandWork>, Answers<SetPaused>, Answers<CancelRun>,
    Answers<RetryRun>, Answers<ClaimRuns>, Answers<ListRunning>, Answers<LoadAssignment>,
    Answers<NoteStarted>, Answers<NoteProgress>, Answers<NoteManualRequired>,
    Answers<FinishAttempt>, Answers<NextFollowUp>, Answers<LoadParent>, Answers<NoteOutbox>,
    Answers<AdvanceLoop>, Answers<SetAside>, Answers<ListUnsettled>, Answers<NoteSettled>,
    Answers<MoveChanges>, Answers<SyncSchedules>, Answers<FireTick>, Answers<PruneRuns>,
    Answers<SubmitExec>, Answers<ResolveExec>, Answers<CancelExec>, Answers<FindExec>,
    Answers<ListExecs>, Answers<SweepExecs>, Answers<NoteExecStarted>, Answers<FinishExec>,
    Answers<CheckStore>, Answers<FindLastRuns>, Answers<ReadMeasurements>,
    Answers<NextNotification>, Answers<NoteNotifying>, Answers<StoreDelivery>,
    Answers<NextDelivery>, Answers<PostponeDelivery>, Answers<LoadSubjectHistory>,
    Answers<DecideDelivery>, Answers<ListDeliveries>, Answers<FindDelivery>,
    Answers<NextPublication>, Answers<LoadPublication>, Answers<NotePublication>,
    Answers<RenewLease>, Answers<ListNodes>, Answers<DrainNode>, Answers<LoseAttempt>,
    Answers<ForgetRuns>, caf::reacts_to<CommittedElsewhere>, caf::reacts_to<Flush>>;

}  // namespace troupe
