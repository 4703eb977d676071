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
#include "messages/polling.hpp"
#include "messages/publication.hpp"
#include "messages/rule_requests.hpp"
#include "messages/store_requests.hpp"

namespace troupe {

// The store sends this to itself, to commit the requests that have gathered.
struct Flush {};

// The store sends this after a commit to the actors that act on changes. An event of another node
// has only its kind.
struct Committed {
  std::vector<Event> events;
  std::optional<Claimed> claimed;  // It is set if the transaction ended with the standing claim.
};

// Another node has committed events of these kinds. If the list is empty, it may have committed
// anything.
struct CommittedElsewhere {
  std::vector<EventKind> kinds;
};

// The dispatcher leaves this with the store. The store calls `after` at the end of each batch, and
// makes any claim that it returns in the same transaction, so a run needs no commit of its own to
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
// actors/store/transactions.hpp, or in drivers/store/reads.hpp if it only reads. The API's reads
// are not among them, since they use read-only connections.
using StoreRequests = RequestList<
    // Runs and the queue.
    SubmitRuns, DispatchRun, HasOnDemandWork, SetPaused, CancelRun, RetryRun, MoveChanges,
    ContinueRun, SayToRun, DismissRun, ClaimRuns,
    // Attempts.
    ListRunning, LoadAssignment, NoteStarted, NoteProgress, NoteSetup, NoteManualRequired,
    FinishAttempt, LoseAttempt,
    // What follows a verdict.
    NextFollowUp, LoadParent, NoteOutbox, AdvanceLoop, SetAside, ListUnsettled, NoteSettled,
    NextNotification, NoteNotification,
    // Schedules.
    SyncSchedules, FireTick, StartRuleRuns, ResumeRule, ListRulePulls, TakeDuePull, NotePull,
    // Forges.
    StoreDelivery, NextDeliveries, PostponeDelivery, LoadSubjectHistory, DecideDelivery,
    FireWebhook, NextPoll, SyncWatches, EndWatches, NotePoll, NextPublication, LoadPublication,
    NotePublication,
    // Execs.
    SubmitExec, ResolveExec, CancelExec, FindExec, SweepExecs, NoteExecStarted, FinishExec,
    // Tokens and sessions.
    SaveCredential, RedeemLink, RevokeToken, EndSession, NoteCredentialUse, NoteRepositoryId,
    // Nodes, monitoring and retention.
    RenewLease, ListNodes, DrainNode, RemoveNode, ListRevoked, CheckStore, PruneRuns, ForgetRuns>;

using StoreActor =
    StoreRequests::Interface<caf::reacts_to<StandingClaim>, caf::reacts_to<CommittedElsewhere>,
                             caf::reacts_to<Flush>>;

}  // namespace troupe
