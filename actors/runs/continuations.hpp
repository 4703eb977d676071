#pragma once

#include <optional>
#include <span>

#include "messages/deliveries.hpp"
#include "messages/store_requests.hpp"

// These rules say what an attempt takes over from earlier work, and which runs may be continued.
namespace troupe::runs {

// Looks through the runs that a continuation goes on with, the latest first.
std::optional<EarlierWork> work_to_continue(std::span<const RunHistory> continued, WorkerKind kind);

// Lets an attempt go on with the work of the run's own earlier attempts, where that is of use.
void take_over_from_attempts(Assignment& job, std::span<const AttemptRecord> attempts);

Result<Done> check_continuable(const RunRecord& run, const NewRun& as_stored);

// Makes the run that continues `earlier`, whose limits are taken as they are.
NewRun continuation_of(NewRun earlier, const RunRecord& record,
                       const std::optional<EarlierWork>& work, const SpendingLimits& limits);

// Returns the limits that the work began with, except those that `wanted` sets.
SpendingLimits limits_for(const RunSpec& earlier, const SpendingLimits& wanted);

// Tells whether any wanted limit is above the one that the work began with.
bool raises_limits(const RunSpec& earlier, const SpendingLimits& wanted);

// Returns the run that `apply` and `undo` of this one mean: itself, or the continuation that has
// its changes.
Result<RunId> holder_of_changes(const RunRecord& run, std::span<const RunRecord> continuations);

// Picks the run that a comment would continue, among its thread's latest, which come newest first.
std::optional<ContinuableRun> continuable_among(std::span<const RunRecord> latest);

}  // namespace troupe::runs
