#include "actors/runs/reservations.hpp"

#include <algorithm>

namespace troupe::runs {
namespace {

void return_unused_start(FamilyUpdate& update, const StoredRun& run, const FinishAttempt& finish) {
  if (run.role != Role::root || finish.is_void) {
    return;
  }
  const auto state = finish.verdict.state;
  const bool is_free_skip = state == RunState::skipped && !run.has_called_a_model;
  const bool is_free_refusal = state == RunState::refused && finish.attempt.number == 1;
  // A run that was retried by hand no longer counts as a start, and so has none to give back.
  update.effects.returns_start = run.counts_as_start && (is_free_skip || is_free_refusal);
  update.effects.returns_dispatch =
      is_free_skip && run.source == Source::dispatch && run.earlier_attempts == 0;
}

}  // namespace

BudgetCharge claim_charge(BudgetCharge first_charge, bool retrying,
                          std::optional<Reason> last_attempt_reason) {
  if (!retrying) {
    return first_charge;
  }
  return {.usd = last_attempt_reason == Reason::node_lost ? first_charge.usd : 0};
}

void reserve(FamilyUpdate& update, StoredRun& run) {
  std::optional<Reason> last_reason;
  if (!run.attempts.empty() && run.attempts.back().verdict) {
    last_reason = run.attempts.back().verdict->reason;
  }
  const auto charge =
      claim_charge({run.counts_as_start ? 1 : 0, run.cost_cap}, run.retrying, last_reason);
  update.effects.books_start = charge.starts > 0;
  if (charge.usd > 0) {
    run.reserved_usd = charge.usd;
  }
}

void book_usage(FamilyUpdate& update, const RunId& run, const Usage& usage, Instant at) {
  if (usage.turns > 0) {
    update.effects.usage.push_back({run, usage, at});
  }
}

void settle_attempt(FamilyUpdate& update, const StoredRun& run, const FinishAttempt& finish) {
  return_unused_start(update, run, finish);
  book_usage(update, run.id, finish.usage, finish.ended_at);
  auto& reserved = update.root().reserved_usd;
  reserved = std::max(reserved - finish.usage.cost_usd.value_or(0), 0.0);
}

void release_reservation(FamilyUpdate& update) { update.root().reserved_usd = 0; }

}  // namespace troupe::runs
