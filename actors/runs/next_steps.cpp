#include "actors/runs/next_steps.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/runs/changes.hpp"
#include "actors/runs/commands.hpp"
#include "actors/runs/continuations.hpp"
#include "actors/runs/steering.hpp"

namespace troupe::runs {
namespace {

// People have the work in hand once it is applied, or once its pull request is ready or closed.
bool is_dealt_with(const Changes& changes) {
  return changes.state == ChangeState::applied ||
         (changes.state == ChangeState::published &&
          (!changes.draft || changes.fate.value_or(PullFate::open) != PullFate::open));
}

std::optional<InboxKind> why_fell_short(const RunRecord& run) {
  if (run.lineage.role != Role::root || !has_ended(run.state) || run.continued_by ||
      run.is_dismissed || run.changes.state == ChangeState::pending || is_dealt_with(run.changes) ||
      run.state == RunState::cancelled || run.state == RunState::skipped) {
    return std::nullopt;
  }
  if (run.state != RunState::completed) {
    return is_stop_by_a_limit(run.verdict.value_or(Verdict{})) ? InboxKind::limit
                                                               : InboxKind::failed;
  }
  if (run.loop && holds_changes_back(run.loop->state)) {
    const bool is_review_alone = run.verdict.value_or(Verdict{}).reason == Reason::declared;
    return is_review_alone ? std::nullopt : std::optional(InboxKind::blocked);
  }
  return is_kept_back(run.changes) ? std::optional(InboxKind::kept) : std::nullopt;
}

std::optional<InboxKind> inbox_kind_of(const RunRecord& run) {
  if (run.awaits_answer) {
    return InboxKind::question;
  }
  return run.state == RunState::manual_required ? InboxKind::manual : why_fell_short(run);
}

bool can_be_continued(FamilyUpdate family, const RunRecord& run, const NewRun& as_stored) {
  return run.lineage.role == Role::root && !run.continued_by && check_continuable(run, as_stored) &&
         hand_over(family, run.id);
}

// A run that never started has nothing to go on with, unless it took over an earlier run's work.
bool has_work_to_go_on_with(const RunRecord& run) {
  return run.continues || std::ranges::any_of(run.attempts, [](const AttemptRecord& attempt) {
           return attempt.state != RunState::refused && attempt.state != RunState::skipped;
         });
}

bool is_possible(RunAction action, FamilyUpdate family, const RunRecord& run,
                 const NewRun& as_stored) {
  const auto can_move = [&](ChangeIntent intent) {
    return move_changes(family, run, {.intent = intent}).has_value();
  };
  switch (action) {
    case RunAction::answer: return run.awaits_answer && can_be_continued(family, run, as_stored);
    case RunAction::go_on:
      return !run.awaits_answer && has_work_to_go_on_with(run) &&
             can_be_continued(family, run, as_stored);
    case RunAction::say: return can_listen(as_stored) && listener_for(family, run.id);
    case RunAction::collect: return run.state == RunState::manual_required;
    case RunAction::apply: return is_kept_back(run.changes) && can_move(ChangeIntent::apply);
    case RunAction::undo: return can_move(ChangeIntent::undo);
    case RunAction::retry:
      return retry_by_hand(family, run.id, run.changes.state, false).has_value();
    case RunAction::cancel:
      return run.state != RunState::cancelled && cancel(family, run.id, false);
    case RunAction::dismiss: break;
  }
  return check_dismissible(run).has_value();
}

RunAction most_fitting_action(const RunRecord& run) {
  const auto kind = inbox_kind_of(run);
  if (kind == InboxKind::kept) {
    return RunAction::apply;
  }
  return kind == InboxKind::failed ? RunAction::retry : RunAction::answer;
}

}  // namespace

std::optional<InboxItem> inbox_item_for(const RunRecord& run) {
  const auto kind = inbox_kind_of(run);
  if (!kind) {
    return std::nullopt;
  }
  InboxItem item{.kind = *kind,
                 .since = run.ended_at.value_or(run.created_at),
                 .message = run.verdict.value_or(Verdict{}).message,
                 .run = run};
  if (kind == InboxKind::blocked && run.loop) {
    item.message = run.loop->message;
  } else if (kind == InboxKind::kept) {
    item.message = run.changes.message;
  }
  return item;
}

Result<Done> check_dismissible(const RunRecord& run) {
  if (!run.awaits_answer && why_fell_short(run)) {
    return Done{};
  }
  return fail(Fault::conflict,
              fmt::format(fmt::runtime(inbox_kind_of(run)
                                           ? "run {} waits for a person; deal with it, or cancel it"
                                           : "run {} is not in the inbox"),
                          run.id.text));
}

std::vector<RunAction> possible_actions(const FamilyUpdate& family, const RunRecord& run,
                                        const NewRun& as_stored) {
  std::vector<RunAction> actions;
  for (const auto& [action, name] : names(RunAction{})) {
    if (is_possible(action, family, run, as_stored)) {
      actions.insert(action == most_fitting_action(run) ? actions.begin() : actions.end(), action);
    }
  }
  return actions;
}

}  // namespace troupe::runs
