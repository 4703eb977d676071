#pragma once

#include <functional>
#include <optional>
#include <span>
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

// From the dispatcher. The store calls this at the end of each batch, with the batch's events, and
// makes the claim that it returns in the same transaction. A run then needs no commit of its own to
// start.
struct StandingClaim {
  std::function<std::optional<ClaimRuns>(std::span<const Event>)> after;
};

template <class... Requests>
struct RequestList {
  template <class... Others>
  using Interface = Inspectable::extend<Answers<Requests>..., Others...>;
};

// The store answers each of these with its `perform`, which is declared in
// actors/store/transactions.hpp, or in drivers/store/reads.hpp if it only reads.
using StoreRequests = RequestList<
    // Runs and the queue.
    SubmitRuns, DispatchRun, FindRun, ListRuns, CountRuns, HasOnDemandWork, SetPaused, CancelRun,
    RetryRun, MoveChanges, ClaimRuns,
    // Attempts.
    ListRunning, LoadAssignment, NoteStarted, NoteProgress, NoteManualRequired, FinishAttempt,
    LoseAttempt,
    // What follows a verdict.
    NextFollowUp, LoadParent, NoteOutbox, AdvanceLoop, SetAside, ListUnsettled, NoteSettled,
    NextNotification, NoteNotifying,
    // Schedules.
    SyncSchedules, FireTick,
    // Forges.
    StoreDelivery, NextDelivery, PostponeDelivery, LoadSubjectHistory, DecideDelivery,
    ListDeliveries, FindDelivery, NextPublication, LoadPublication, NotePublication,
    // Execs.
    SubmitExec, ResolveExec, CancelExec, FindExec, ListExecs, SweepExecs, NoteExecStarted,
    FinishExec,
    // Nodes, monitoring and retention.
    RenewLease, ListNodes, DrainNode, CheckStore, FindLastRuns, ReadMeasurements, PruneRuns,
    ForgetRuns>;

using StoreActor =
    StoreRequests::Interface<caf::reacts_to<StandingClaim>, caf::reacts_to<CommittedElsewhere>,
                             caf::reacts_to<Flush>>;

}  // namespace troupe
