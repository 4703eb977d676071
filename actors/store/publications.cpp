// The steps with which a forge's publisher tells its forge about a family.

#include "actors/runs/publications.hpp"

#include <utility>

#include "actors/store/families.hpp"
#include "actors/store/hosted_rules.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/families.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/nodes.hpp"
#include "drivers/store/publications.hpp"
#include "drivers/store/runs.hpp"
#include "drivers/store/subjects.hpp"
#include "drivers/store/threads.hpp"

namespace troupe {
namespace {

void remember_shipment(Transaction& tx, const RunId& root, const Shipment& shipment) {
  // The commit is stored before its push, since the push's webhook may come before its answer.
  if (shipment.commit) {
    save_own_commit(tx, *shipment.commit, root);
  }
  for (const auto& undone : shipment.actions.failed_labels) {
    delete_own_labels(tx, load_run(tx, root).hosted.value().forge, undone);
  }
  if (shipment.actions.labels) {
    save_own_labels(tx, load_run(tx, root).hosted.value().forge, *shipment.actions.labels);
  }
  if (shipment.issue_branch) {
    save_subject_branch(tx, root, *shipment.issue_branch);
  }
}

void add_refusals(Transaction& tx, const RunId& root, const std::vector<ChainRefusal>& more) {
  if (!more.empty()) {
    auto refusals = load_run(tx, root).refusals;
    refusals.insert(refusals.end(), more.begin(), more.end());
    save_refusals(tx, root, refusals);
  }
}

}  // namespace

Result<DuePublication> perform(Transaction& tx, const NextPublication& request) {
  const auto first = first_publication(tx, request);
  if (!first) {
    return DuePublication{};
  }
  if (first->due_at > tx.now) {
    return DuePublication{.repository = first->repository, .next_due = first->due_at};
  }
  return DuePublication{first->root, first->repository};
}

Result<std::optional<Publication>> perform(Transaction& tx, const LoadPublication& request) {
  auto stored = load_publication(tx, request.root);
  if (!stored || stored->publishing_node != tx.node) {
    return std::nullopt;
  }
  const auto root = load_family(tx, request.root).value().runs.front();
  if (runs::passes_to_home_node(root, tx.node, load_lost_nodes(tx))) {
    stored->publishing_node = root.home_node;
    save_publication(tx, *stored);
    tx.signal(EventKind::publication_due, root.id);
    return std::nullopt;
  }
  auto spec = load_spec(tx, root.id);
  auto history = spec ? perform(tx, FindRun{{root.id.text}}) : failure_of(spec);
  if (!history) {
    return failure_of(history);
  }
  ++stored->loads;
  save_publication(tx, *stored);
  return Publication{
      .family = std::move(*history),
      .spec = std::move(*spec),
      .first = {root.id, root.earlier_attempts + 1},
      .version = stored->version,
      .failures = stored->failures,
      .comment = stored->comment,
      .maybe_commented = stored->loads > 1,
      .intent = root.change_intent,
      .by_hand = stored->by_hand,
      .shipment = stored->shipment ? stored->shipment : runs::stranded_shipment(root, tx.node),
      .actions = load_actions(tx, root.id),
      .has_acted = stored->has_acted,
      .shown = stored->shown,
      .stop_cause = stop_after(tx, root.id)};
}

Result<Done> perform(Transaction& tx, const NotePublication& request) {
  const auto& root = request.root;
  auto stored = load_publication(tx, root);
  if (!stored) {
    return Done{};
  }
  const auto outcome = runs::note_step(*stored, request, tx.now);
  save_publication(tx, *stored);
  if (outcome == runs::StepOutcome::first_failure) {
    tx.journal({.kind = EventKind::publication_delayed, .run = root, .message = request.trouble});
  }
  if (outcome == runs::StepOutcome::stored && request.shipment) {
    remember_shipment(tx, root, *request.shipment);
    if (request.finished) {
      add_refusals(tx, root, request.shipment->actions.refusals);
      note_changes(tx, root, request.shipment->changes);
    } else if (request.shipment->pull_number) {
      remember_pull(tx, root, *request.shipment);
    }
    if (request.rule_run && !request.retry_at) {
      remember_rule_run(tx, root, *request.rule_run);
    }
  }
  return Done{};
}

}  // namespace troupe
