// A webhook's way from its receipt to a decision, and from its event to a run.

#include "drivers/store/deliveries.hpp"

#include <fmt/core.h>

#include "actors/runs/forge_events.hpp"
#include "actors/runs/queue.hpp"
#include "actors/store/families.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/counters.hpp"
#include "drivers/store/publications.hpp"
#include "drivers/store/subjects.hpp"

namespace troupe {
namespace {

void insert_subject_run(Transaction& tx, const std::string& subject_key, const NewRun& run) {
  const auto hold = runs::hourly_limit_hold(
      run.id, load_admissions(tx, subject_key, runs::max_runs_an_hour), tx.now);
  insert_run(tx, run);
  insert_publication(tx, {.root = run.id,
                          .forge = run.spec.hosted->forge,
                          .subject_key = subject_key,
                          .admitted_at = hold ? *hold->until : tx.now,
                          .resumable = run.spec.about->resume});
  if (hold) {
    update_family(tx, run.id, [&](auto& update) { runs::hold(update, *hold); });
  } else {
    announce(tx, run.id);
  }
}

// Returns the run that the event has started or joined.
RunId fire_event(Transaction& tx, const DecideDelivery& request, const std::string& delivery) {
  const auto& wanted = request.run.value();
  const auto joined = runs::run_to_join(load_subject_runs(tx, request.subject_key), wanted.spec);
  if (joined) {
    tx.journal({.kind = EventKind::joined, .run = joined, .message = "delivery " + delivery});
  } else {
    insert_subject_run(tx, request.subject_key, wanted);
  }
  auto run = joined.value_or(wanted.id);
  save_fired_event(tx, run, request.seq, request.identity, {delivery, request.event.value()});
  return run;
}

}  // namespace

Result<Done> perform(Transaction& tx, const StoreDelivery& request) {
  save_new_delivery(tx, request);
  tx.journal({.kind = EventKind::delivery_stored,
              .message = fmt::format("{} {} {}", request.forge.text, request.event, request.id)});
  return Done{};
}

Result<DueDelivery> perform(Transaction& tx, const NextDelivery& request) {
  const auto first = first_pending_delivery(tx, request.forge);
  if (!first) {
    return DueDelivery{};
  }
  if (!runs::is_delivery_due(first->tries, first->due_at, tx.now)) {
    return DueDelivery{.next_due = first->due_at};
  }
  return DueDelivery{load_delivery(tx, first->seq), load_payload(tx, first->seq)};
}

Result<Done> perform(Transaction& tx, const PostponeDelivery& request) {
  save_postponement(tx, request);
  return Done{};
}

Result<Done> perform(Transaction& tx, const DecideDelivery& request) {
  auto delivery = load_delivery(tx, request.seq);
  if (!delivery || delivery->decision != DeliveryDecision::pending) {
    return Done{};
  }
  const auto& event = request.event;
  const auto fired_before = event ? run_fired_by(tx, request.identity) : std::nullopt;
  if (event && !fired_before && runs::tells_labels(*event)) {
    save_labels(tx, request.subject_key, event->labels);
  }
  runs::decide_delivery(*delivery, request, fired_before);
  if (delivery->decision == DeliveryDecision::fired) {
    delivery->run = fire_event(tx, request, delivery->id);
  }
  save_decision(tx, *delivery);
  const auto outcome = delivery->reason ? name_of(*delivery->reason) : name_of(delivery->decision);
  tally(tx, deliveries_decided, delivery->forge.text, outcome);
  tx.journal({.kind = EventKind::delivery_decided,
              .run = delivery->run,
              .message = fmt::format("{} {}", delivery->id, outcome)});
  return Done{};
}

}  // namespace troupe
