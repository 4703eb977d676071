#include "actors/runs/notifications.hpp"

#include <utility>

namespace troupe::runs {

void notify(FamilyUpdate& update, DueNotification notification) {
  update.journal({.kind = EventKind::notify_due, .run = notification.run});
  update.effects.notifications.push_back(std::move(notification));
}

void notify_of_end(FamilyUpdate& update, const RunId& run, const Verdict& verdict) {
  const auto& on = update.notify_on;
  if (verdict.reason == Reason::question
          ? on.questions
          : verdict.state != RunState::skipped && on.ends.contains(verdict.state)) {
    notify(update, {run, verdict.state, std::string(name_of(verdict.reason)), verdict.message});
  }
}

void notify_of_block(FamilyUpdate& update, const LoopRecord& loop) {
  if (!update.notify_on.blocked) {
    return;
  }
  auto cause = loop.message;
  for (const auto& outcome : loop.outcomes) {
    for (const auto& blocker : outcome.blockers) {
      cause += (cause.empty() ? "" : "; ") + blocker;
    }
  }
  notify(update, {update.root().id, std::nullopt, std::string(name_of(loop.state)), cause});
}

std::optional<double> notified_cost(const Usage& usage) {
  return usage.turns == 0 ? std::optional(0.0) : usage.cost_usd;
}

std::optional<Event> journal_entry_for(const NoteNotification& note,
                                       const std::string& last_trouble, bool run_is_stored) {
  if (note.retry_at && last_trouble == note.message) {
    return std::nullopt;
  }
  const auto& run = note.tried.run;
  if (run_is_stored) {
    return Event{.kind = note.outcome, .run = run, .message = note.message};
  }
  return Event{.kind = note.outcome, .message = "run " + run.text + ": " + note.message};
}

}  // namespace troupe::runs
