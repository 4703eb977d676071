#pragma once

#include <array>
#include <string_view>

#include "messages/time.hpp"

// Counters are stored with what they count, so a restart neither resets them nor misses anything.
// To add one, define it here, list it in `counters`, and call `tally` in the transaction.
namespace troupe {

struct Transaction;

struct Counter {
  std::string_view name;
  std::string_view help;
  std::string_view label;
  std::string_view second_label;
};

constexpr Counter runs_ended{"troupe_runs_ended_total", "Runs that have ended.", "state", "reason"};
constexpr Counter dollars_spent{"troupe_spending_usd_total",
                                "US dollars that ended attempts spent on models.", "model"};
constexpr Counter tokens_used{"troupe_tokens_total", "Tokens that ended attempts used.", "model",
                              "type"};
constexpr Counter loop_outcomes{"troupe_loop_outcomes_total",
                                "Families that have ended, by the Loop's outcome.", "outcome"};
constexpr Counter notifications_ended{"troupe_notifications_total",
                                      "Notifications that were sent or given up.", "outcome"};
constexpr Counter deliveries_decided{"troupe_deliveries_total",
                                     "Deliveries that fired, or were ignored for some reason.",
                                     "forge", "outcome"};

inline constexpr std::array counters{runs_ended,    dollars_spent,       tokens_used,
                                     loop_outcomes, notifications_ended, deliveries_decided};

// These make up a histogram. A wait is counted under the lowest bound that holds it, or under "".
constexpr Counter queue_waits{"queue_waits"};
constexpr Counter queue_wait_seconds{"queue_wait_seconds"};
constexpr auto queue_wait_bounds_ms = std::to_array<Duration::rep>(
    {100, 1'000, 10'000, 60'000, 300'000, 900'000, 3'600'000, 6 * 3'600'000L, 24 * 3'600'000L});

// A counter keeps up to 100 values of its first label apart, and counts later ones as "other". The
// second label must come from a fixed set.
void tally(Transaction& tx, const Counter& counter, std::string_view label = "",
           std::string_view second_label = "", double amount = 1);

void tally_queue_wait(Transaction& tx, Duration wait);

}  // namespace troupe
