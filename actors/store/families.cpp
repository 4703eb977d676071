#include "actors/store/families.hpp"

#include <utility>

#include "actors/runs/changes.hpp"
#include "actors/runs/endings.hpp"
#include "actors/runs/notifications.hpp"
#include "actors/runs/transitions.hpp"
#include "actors/store/hosted_rules.hpp"
#include "drivers/store/counters.hpp"
#include "drivers/store/families.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/monitoring.hpp"
#include "drivers/store/nodes.hpp"
#include "drivers/store/notifications.hpp"
#include "drivers/store/publications.hpp"
#include "drivers/store/runs.hpp"
#include "drivers/store/spending.hpp"

namespace troupe {
namespace {

void save_run_effects(Transaction& tx, const RunId& root, const runs::Effects& effects) {
  for (const auto& event : effects.journal) {
    tx.journal(event);
  }
  for (const auto& member : effects.new_members) {
    insert_run(tx, member);
  }
  if (!effects.declared.empty()) {
    add_declarations(tx, root, effects.declared);
  }
  for (const auto& [run, refusals] : effects.refusals) {
    save_refusals(tx, run, refusals);
  }
  for (const auto& [run, changes] : effects.changes) {
    save_changes(tx, run, changes);
  }
}

void save_notifications(Transaction& tx, const runs::Effects& effects) {
  for (const auto& [run, state, reason, message] : effects.notifications) {
    const auto usage = state ? total_usage(load_run(tx, run)) : family_usage(tx, run);
    save_new_notification(tx, {.run = run,
                               .state = state,
                               .reason = reason,
                               .message = message,
                               .cost_usd = runs::notified_cost(usage)});
  }
}

void save_ledger_effects(Transaction& tx, const StoredRun& root, const runs::Effects& effects) {
  for (const auto& [run, usage, at] : effects.usage) {
    save_usage(tx, run, usage, at);
  }
  if (effects.books_start) {
    save_start(tx, root.id);
  }
  if (effects.returns_start) {
    delete_start(tx, root.id);
  }
  if (effects.returns_dispatch) {
    delete_dispatch(tx, root.created_at);
  }
}

void save_publication_effects(Transaction& tx, const RunId& root, const runs::Effects& effects) {
  if (effects.announces) {
    announce(tx, root);
  }
  if (!effects.actions.empty()) {
    add_actions(tx, root, effects.actions);
  }
  if (!effects.by_hand && !effects.shipment) {
    return;
  }
  if (auto publication = load_publication(tx, root)) {
    publication->by_hand = effects.by_hand.value_or(publication->by_hand);
    if (effects.shipment) {
      publication->shipment = effects.shipment;
    }
    save_publication(tx, *publication);
  }
}

void save_metrics(Transaction& tx, const StoredRun& root, const runs::Effects& effects) {
  for (const auto& event : effects.journal) {
    if (event.kind == EventKind::ended) {
      tally(tx, runs_ended, name_of(event.state.value()), name_of(event.reason.value()));
    }
  }
  if (effects.queue_wait) {
    tally_queue_wait(tx, *effects.queue_wait);
  }
  if (effects.loop_outcome) {
    tally(tx, loop_outcomes, name_of(*effects.loop_outcome));
  }
  if (effects.succeeded && root.has_trigger) {
    save_last_success(tx, root.id);
  }
}

}  // namespace

void update_family(Transaction& tx, const RunId& run,
                   const std::function<void(runs::FamilyUpdate&)>& rule) {
  const auto loaded = load_family(tx, run);
  if (!loaded) {
    return;
  }
  runs::FamilyUpdate update{*loaded, tx.now, tx.node, tx.notify_on};
  try {
    rule(update);
  } catch (const runs::IllegalTransition& illegal) {
    throw sql::Error(Fault::internal, illegal.what());
  }
  const auto& root = update.root();
  save_family(tx, *loaded, update.family);
  save_run_effects(tx, root.id, update.effects);
  save_notifications(tx, update.effects);
  save_ledger_effects(tx, root, update.effects);
  save_publication_effects(tx, root.id, update.effects);
  save_metrics(tx, root, update.effects);
}

void insert_run(Transaction& tx, const NewRun& run) {
  save_new_run(tx, run);
  if (run.spec.hosted && !run.spec.about && run.lineage.role == Role::root) {
    insert_publication_without_subject(tx, run);
  }
  // A node with that name or label may yet join, so its absence is no reason to refuse the run.
  const bool has_a_node = run.placement.empty() || is_placement_known(tx, run.placement);
  tx.journal(
      {.kind = EventKind::submitted,
       .run = run.id,
       .state = RunState::queued,
       .message = has_a_node ? "" : "it waits for a node with the name or label " + run.placement});
}

void end_run(Transaction& tx, const RunId& run, const Verdict& verdict) {
  update_family(tx, run, [&](auto& update) { runs::end_run(update, update.run(run), verdict); });
}

void note_changes(Transaction& tx, const RunId& run, const Changes& changes) {
  update_family(tx, run,
                [&](auto& update) { runs::settle_changes(update, update.run(run), changes); });
}

}  // namespace troupe
