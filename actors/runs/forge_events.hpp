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
                     const std::optional<Ignored>& repeat);

// Returns whether the event lists all of its subject's labels, so that they are worth remembering.
bool tells_labels(const ForgeEvent& event);

// Returns the subject's runs that have not read their events yet, oldest first.
std::vector<RunId> runs_that_wait(std::span<const SubjectRun> oldest_first);

// Returns the waiting run's spec as it is once the event has joined it, if it has the same work to
// do under the same terms.
std::optional<RunSpec> joined_spec(RunSpec waiting, const RunSpec& wanted);

// This is what strangers have had lately: the one who asks, and all of them.
struct StrangerUse {
  int own_runs = 0;
  int all_runs = 0;
  std::map<Window, BudgetCharge> charged;
};

std::optional<Ignored> over_stranger_limit(const StrangerUse& use, const BudgetCharge& charge,
                                           const Budgets& budgets);

std::optional<Ignored> over_max_rounds(int rounds, int max_rounds);

// A round that is cancelled for this cause has not begun, and so does not count.
constexpr const char* outdated_commit = "the pull request has a newer commit";

// Says why the run is no longer wanted, as its subject stands now. A merge stops no work that has
// begun, since that can still become a pull request of its own.
std::optional<std::string> why_unwanted(const RunSubject& about, const Item& now, bool has_begun);

// Returns the hold that keeps a new run within its subject's hourly limit, if it needs one.
// `admissions` are the times at which the subject's latest runs were let start, newest first.
std::optional<Hold> hourly_limit_hold(const RunId& run, std::span<const Instant> admissions,
                                      Instant now);

}  // namespace troupe::runs
