// A webhook's way from its receipt to a decision, and from its event to a run.

#include "drivers/store/deliveries.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/runs/commands.hpp"
#include "actors/runs/continuations.hpp"
#include "actors/runs/forge_events.hpp"
#include "actors/runs/poll_times.hpp"
#include "actors/runs/sightings.hpp"
#include "actors/store/continuations.hpp"
#include "actors/store/families.hpp"
#include "actors/store/hosted_rules.hpp"
#include "actors/store/restoring.hpp"
#include "actors/store/subject_runs.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/continuations.hpp"
#include "drivers/store/counters.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/publications.hpp"
#include "drivers/store/runs.hpp"
#include "drivers/store/sightings.hpp"
#include "drivers/store/spending.hpp"
#include "drivers/store/subjects.hpp"
#include "drivers/store/threads.hpp"
#include "drivers/store/watches.hpp"

namespace troupe {
namespace {

void insert_subject_run(Transaction& tx, const DecideDelivery& request) {
  const auto& run = request.run.value();
  insert_run(tx, run);
  admit_to_subject(tx,
                   {.root = run.id,
                    .forge = run.spec.hosted->forge,
                    .subject_key = request.subject_key,
                    .resumable = takes_messages(run.spec),
                    .thread_key = request.thread_key},
                   HourlyLimit::applies);
  if (request.max_rounds) {
    save_round(tx, request.thread_key, run.id);
  }
  if (request.stranger) {
    save_stranger_run(tx, run, request.stranger->person);
  }
}

struct Join {
  RunId run;
  RunSpec spec;
};

std::optional<Join> find_run_to_join(Transaction& tx, const DecideDelivery& request) {
  for (auto& id : runs::runs_that_wait(load_subject_runs(tx, request.subject_key))) {
    const auto waiting = load_spec(tx, id);
    if (auto spec =
            waiting ? runs::joined_spec(*waiting, request.run.value().spec) : std::nullopt) {
      return Join{std::move(id), std::move(*spec)};
    }
  }
  return std::nullopt;
}

std::optional<Ignored> over_stranger_limit(Transaction& tx, const StrangerShare& share,
                                           const BudgetCharge& charge) {
  const Instant hour_ago = tx.now - std::chrono::hours(1);
  runs::StrangerUse use{count_stranger_runs(tx, hour_ago, share.person),
                        count_stranger_runs(tx, hour_ago, std::nullopt)};
  for (const auto& [window, start] : share.window_starts) {
    use.charged[window] = charged_to_strangers(tx, start);
  }
  return runs::over_stranger_limit(use, charge, share.budgets);
}

// These limits are tested in the transaction, since other nodes decide on deliveries too.
std::optional<Ignored> over_a_limit(Transaction& tx, const DecideDelivery& request) {
  const auto& run = request.run.value();
  if (!run.spec.about) {
    const auto skipped = why_rule_skips(tx, run);
    return skipped ? std::optional(Ignored{IgnoreReason::rule_skipped, skipped->message})
                   : std::nullopt;
  }
  if (request.max_rounds) {
    return runs::over_max_rounds(count_rounds(tx, request.thread_key), *request.max_rounds);
  }
  return request.stranger ? over_stranger_limit(tx, *request.stranger, run.charge) : std::nullopt;
}

// Returns the run that the event has started or joined.
RunId fire_event(Transaction& tx, const DecideDelivery& request, const std::optional<Join>& join,
                 const std::string& delivery) {
  const auto& wanted = request.run.value();
  if (join) {
    save_spec(tx, join->run, join->spec);
    tx.journal({.kind = EventKind::joined, .run = join->run, .message = "delivery " + delivery});
    announce(tx, join->run);  // The commit that awaits its status may be another now.
  } else if (wanted.spec.about) {
    insert_subject_run(tx, request);
  } else {
    insert_run(tx, wanted);
  }
  auto run = join ? join->run : wanted.id;
  save_fired_event(tx, run, request.seq, request.identity,
                   {delivery, request.event.value(), request.is_request});
  return run;
}

void drop_if_stopped(Transaction& tx, DecideDelivery& request) {
  if ((request.run || request.continuation) &&
      stop_after(tx, request.thread_key, {request.seq, request.event.value().at})) {
    request.ignored = {IgnoreReason::nothing_to_do, "a later comment has asked to stop"};
    request.run.reset();
    request.continuation.reset();
  }
}

// Says whether the event asks for work that may have been done. If it has no run that a person
// could retry, it is ignored.
bool doubt_after_restore(Transaction& tx, DecideDelivery& request, const Delivery& delivery) {
  const bool is_in_doubt = (request.run || request.continuation) &&
                           predates_restore(tx, delivery, request.event.value());
  if (is_in_doubt && !request.run) {
    request.ignored = {IgnoreReason::nothing_to_do,
                       "it is older than the restore of the store, and may have been dealt with"};
  }
  return is_in_doubt;
}

// Gives the event to a continuation, or to a run that is at work, in place of a run of its own.
void pass_to_earlier_run(Transaction& tx, DecideDelivery& request, Delivery& delivery) {
  if (request.continuation) {
    const auto run = continue_on_request(tx, request);
    if (run) {
      delivery.run = *run;
    } else if (!request.run) {
      request.ignored = {IgnoreReason::nothing_to_do, run.error().message};
    }
  } else if (request.run) {
    delivery.run = steer_on_request(tx, request);
  }
  if (delivery.run) {
    request.run.reset();
    delivery.trigger = load_run(tx, *delivery.run).origin.trigger;
    save_fired_event(tx, *delivery.run, request.seq, request.identity,
                     {delivery.id, request.event.value(), true});
  }
}

// Stores all that follows from a new event, apart from its run.
void note_event(Transaction& tx, const DecideDelivery& request, const ForgeName& forge) {
  const auto& event = request.event.value();
  if (runs::tells_labels(event)) {
    save_labels(tx, request.subject_key, event.labels);
  }
  for (const auto& label : request.own_labels) {
    save_label_event(tx, request.subject_key, label, request.identity);
  }
  if (request.resets_rounds) {
    delete_rounds(tx, request.thread_key);
  }
  if (request.stop_cause) {
    save_stop(tx, request.thread_key, {request.seq, event.at}, *request.stop_cause);
  }
  for (const auto& stop : request.cancellations) {
    update_family(tx, stop.run, [&](auto& update) {
      static_cast<void>(runs::cancel(update, stop.run, false, stop.cause));  // It may have ended.
    });
  }
  if (request.checks_pulls) {
    check_pulls_now(tx, forge, event.subject.repository);
  }
}

std::string deed_without_value(const DecideDelivery& request) {
  const auto deed = std::ranges::find(request.sightings, "", &Sighting::value);
  return deed == request.sightings.end() ? "" : deed->name;
}

// Another node may have decided on a copy since this decision was made.
std::optional<Ignored> why_repeat(Transaction& tx, const DecideDelivery& request,
                                  std::span<const Sighting> known) {
  if (const auto run = run_fired_by(tx, request.identity)) {
    return Ignored{IgnoreReason::duplicate, "the same event has already gone to run " + run->text};
  }
  return runs::why_copy(request.sightings, known);
}

// A webhook that is taken for a late copy may be a new deed after all, which a poll can tell.
void note_hearing(Transaction& tx, const DecideDelivery& request, const Delivery& delivery,
                  std::span<const Sighting> known) {
  const auto& event = request.event.value();
  const auto& [node_started_at, lag] = request.watch.value();
  save_hearing(tx, delivery.forge,
               {event.subject.repository, delivery.received_at,
                runs::fresh_event_time(event.at, delivery.received_at), node_started_at});
  if (runs::may_be_new(request.sightings, known)) {
    save_poll_due(tx, delivery.forge, event.subject.repository, tx.now + lag);
    tx.journal({.kind = EventKind::poll_due, .message = event.subject.repository.full_name});
  }
}

void save_new_sightings(Transaction& tx, const DecideDelivery& request,
                        std::span<const Sighting> known, const std::optional<RunId>& run) {
  for (auto deed : request.sightings) {
    deed.run = run;
    if (runs::copy_of(deed, known) == nullptr) {
      save_sighting(tx, request.subject_key, deed);
    }
  }
}

}  // namespace

Result<Done> perform(Transaction& tx, const StoreDelivery& request) {
  save_new_delivery(tx, request);
  return Done{};
}

Result<DueDeliveries> perform(Transaction& tx, const NextDeliveries& request) {
  constexpr std::size_t batch = 64;
  constexpr std::size_t batch_bytes = 1UL << 20;
  DueDeliveries found;
  std::size_t bytes = 0;
  for (const auto& next :
       load_pending_deliveries(tx, request.forge, request.taken.size() + batch)) {
    if (request.taken.contains(next.seq)) {
      continue;
    }
    if (!runs::is_delivery_due(next.tries, next.due_at, tx.now)) {
      found.next_due = next.due_at;
      break;
    }
    found.due.push_back({load_delivery(tx, next.seq).value(), load_payload(tx, next.seq)});
    bytes += found.due.back().payload.size();
    if (bytes > batch_bytes) {
      break;
    }
  }
  return found;
}

Result<Done> perform(Transaction& tx, const PostponeDelivery& request) {
  save_postponement(tx, request);
  return Done{};
}

Result<SubjectHistory> perform(Transaction& tx, const LoadSubjectHistory& request) {
  auto history = load_subject_history(tx, request);
  if (request.is_comment) {
    std::vector<RunRecord> latest;
    for (const auto& id : latest_runs_of(tx, history.thread_key, request.forge, request.subject)) {
      latest.push_back(load_run(tx, id));
    }
    history.continuable = runs::continuable_among(latest);
  }
  return history;
}

Result<Done> perform(Transaction& tx, const DecideDelivery& wanted) {
  auto request = wanted;
  auto delivery = load_delivery(tx, request.seq);
  if (!delivery || delivery->decision != DeliveryDecision::pending) {
    return Done{};
  }
  const auto& event = request.event;
  tx.who = event ? event->actor.value_or(Person{}).login : "";
  const auto known = event ? load_sightings(tx, request.subject_key, deed_without_value(request))
                           : std::vector<Sighting>();
  const auto repeat = event ? why_repeat(tx, request, known) : std::nullopt;
  if (event && !repeat) {
    note_event(tx, request, delivery->forge);
  }
  if (event && request.watch) {
    note_hearing(tx, request, *delivery, known);
  }
  for (const auto& found : request.found) {
    save_found_event(tx, delivery->forge, found);
  }
  drop_if_stopped(tx, request);
  const bool is_in_doubt = doubt_after_restore(tx, request, *delivery);
  const bool is_new = !repeat && !is_in_doubt;
  if (is_new) {
    pass_to_earlier_run(tx, request, *delivery);
  }
  const auto join = request.run && is_new ? find_run_to_join(tx, request) : std::nullopt;
  if (request.run && !repeat && !join) {
    request.ignored = over_a_limit(tx, request);
  }
  runs::decide_delivery(*delivery, request, repeat);
  if (delivery->decision == DeliveryDecision::fired && request.run) {
    delivery->run = fire_event(tx, request, join, delivery->id);
    if (is_in_doubt) {
      set_aside_silently(tx, *delivery->run);
    }
  } else if (delivery->decision == DeliveryDecision::stopped) {
    save_event_identity(tx, request.identity, delivery->run.value());
  }
  if (!repeat) {
    save_new_sightings(tx, request, known, delivery->run);
  }
  save_decision(tx, *delivery);
  const auto outcome = delivery->reason ? name_of(*delivery->reason) : name_of(delivery->decision);
  tally(tx, deliveries_decided, delivery->forge.text, outcome);
  tx.journal({.kind = EventKind::delivery_decided,
              .run = delivery->run,
              .message = fmt::format("{} {}", delivery->id, outcome)});
  return Done{};
}

// A repeat is answered with its earlier runs, also at the limit.
Result<std::vector<Submitted>> perform(Transaction& tx, const FireWebhook& request) {
  const auto fresh = std::ranges::count_if(
      request.runs, [&](const NewRun& run) { return !find_duplicate(tx, run); });
  const int lately = count_roots_after(tx, request.runs.front().origin.trigger.value(),
                                       tx.now - std::chrono::hours(1), runs::max_runs_an_hour);
  if (fresh > 0 && lately + fresh > runs::max_runs_an_hour) {
    return std::vector<Submitted>();
  }
  return perform(tx, SubmitRuns{request.runs});
}

}  // namespace troupe
