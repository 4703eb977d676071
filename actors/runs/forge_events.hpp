#pragma once

#include <optional>
#include <span>
#include <string>

#include "messages/deliveries.hpp"
#include "messages/store_views.hpp"

// From a forge's event to a run: each event fires once, and one subject gets only so many runs.
namespace troupe::runs {

constexpr int max_runs_an_hour = 10;

// A delivery that has not been tried yet is due even if the clock was set back.
bool is_delivery_due(int tries, Instant due_at, Instant now);

// Marks the delivery as fired or as ignored. An event that has fired before is a duplicate, and
// `fired_before` is the run that it went to.
void decide_delivery(Delivery& delivery, const DecideDelivery& decision,
                     const std::optional<RunId>& fired_before);

// Returns whether the event lists all of its subject's labels, so that they are worth remembering.
bool tells_labels(const ForgeEvent& event);

// Returns the oldest run that has the same work to do, and has not read its events yet.
std::optional<RunId> run_to_join(std::span<const SubjectRun> oldest_first, const RunSpec& wanted);

// Returns the hold that keeps a new run within its subject's hourly limit, if it needs one.
// `admissions` are the times at which the subject's latest runs were let start, newest first.
std::optional<Hold> hourly_limit_hold(const RunId& run, std::span<const Instant> admissions,
                                      Instant now);

}  // namespace troupe::runs
