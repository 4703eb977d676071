#include "actors/runs/publications.hpp"

namespace troupe::runs {

bool passes_to_home_node(const StoredRun& root, const std::string& node,
                         const LostNodes& lost_nodes) {
  if (root.home_node == node || !root.change_intent || root.attempts.empty()) {
    return false;
  }
  const auto& verdict = root.attempts.back().verdict;
  return verdict && verdict->reason != Reason::node_lost &&
         (root.change_intent != ChangeIntent::keep || !lost_nodes.contains(root.home_node));
}

std::optional<Shipment> stranded_shipment(const StoredRun& root, const std::string& node) {
  if (root.home_node == node || !root.change_intent || root.attempts.empty()) {
    return std::nullopt;
  }
  return Shipment{{.state = root.layer ? ChangeState::kept : ChangeState::none,
                   .message = "Whatever it changed is on " + root.home_node + ", which is lost."}};
}

StepOutcome note_step(StoredPublication& publication, const NotePublication& step, Instant now) {
  // The comment exists on the forge, or is gone from it, even if the step is outdated.
  if (step.comment || step.comment_is_gone) {
    publication.comment = step.comment;
  }
  publication.shown = step.shown.value_or(publication.shown);
  if (!publication.due_at) {
    return StepOutcome::outdated;
  }
  if (step.retry_at) {
    publication.due_at = step.retry_at;
    return ++publication.failures == 1 ? StepOutcome::first_failure : StepOutcome::later_failure;
  }
  if (step.version && step.version != publication.version) {
    return StepOutcome::outdated;
  }
  publication.failures = 0;
  publication.shipment = step.finished ? std::nullopt : step.shipment;
  publication.due_at = step.finished ? step.refresh_at : std::optional(now);
  publication.has_acted =
      publication.has_acted || (step.finished && step.shipment && step.shipment->actions.done > 0);
  return StepOutcome::stored;
}

}  // namespace troupe::runs
