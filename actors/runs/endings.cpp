#include "actors/runs/endings.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "actors/runs/changes.hpp"
#include "actors/runs/notifications.hpp"
#include "actors/runs/reservations.hpp"
#include "actors/runs/transitions.hpp"

namespace troupe::runs {
namespace {

void schedule_follow_up(FamilyUpdate& update, StoredRun& run, FollowUp kind) {
  run.follow_up = kind;
  update.journal(
      {.kind = EventKind::follow_up_due, .run = run.id, .message = std::string(name_of(kind))});
}

bool has_work_left(const FamilyUpdate& update) {
  return !update.effects.new_members.empty() ||
         std::ranges::any_of(update.family.runs, [](const StoredRun& run) {
           return !has_ended(run.state) || run.follow_up;
         });
}

std::optional<std::string> why_incomplete(const StoredFamily& family) {
  if (family.progress->halted) {
    return family.progress->halted;
  }
  for (const auto& run : family.runs) {
    if (run.role == Role::child && run.state != RunState::completed) {
      return fmt::format("the child run {} ended as {}", run.id.text, name_of(run.state));
    }
  }
  return std::nullopt;
}

// What the check said of the earlier work does not hold for the new.
void expect_check(FamilyProgress& progress, bool wants_check) {
  if (!wants_check && !(progress.loop && progress.loop->checks)) {
    return;
  }
  auto& checks = (progress.loop ? *progress.loop : progress.loop.emplace()).checks;
  auto& record = checks ? *checks : checks.emplace();
  record.result = record.tests_only = std::nullopt;
  record.failure.reset();
}

void note_checked_change(FamilyProgress& progress, const CheckRun& check) {
  if (check.change && progress.loop && progress.loop->checks) {
    progress.loop->checks->command = check.command;
    progress.loop->checks->change = *check.change;
  }
}

// The family's next run starts from this run's work.
void build_on(FamilyUpdate& update, const StoredRun& run, const AttemptOutputs& outputs) {
  const AttemptId attempt{run.id, run.last_attempt};
  update.family.progress->base = attempt;
  expect_check(*update.family.progress, outputs.wants_check);
  if (outputs.layer) {
    update.root().layer = attempt;
  }
  if (outputs.may_be_torn) {
    halt_family(update, "the machine restarted, and may have torn the files of " + run.id.text);
  }
}

// No other run follows this root, so its end is also its family's.
void end_lone_root(FamilyUpdate& update, const AttemptOutputs& outputs) {
  auto& root = update.root();
  const bool completed = root.state == RunState::completed && !root.awaits_answer;
  release_reservation(update);
  update.effects.succeeded = completed;
  // A hosted run without a layer has worked in its checkout, and may have changes all the same.
  const bool applies = completed && !outputs.may_be_torn;
  intend_changes(update, root, applies ? ChangeIntent::apply : ChangeIntent::keep);
}

void open_family(FamilyUpdate& update) {
  auto& progress = update.family.progress;
  if (!progress) {
    progress.emplace();
  }
  progress->is_open = true;
  progress->halted.reset();
  if (update.root().cancel_requested) {
    halt_family(update, "it was cancelled");
  }
}

void follow_end(FamilyUpdate& update, StoredRun& run, const AttemptOutputs& outputs) {
  const bool is_root = run.role == Role::root;
  // The family's layers are on the lost node, so it can only wait to hear how the run really ended.
  if (!is_root && run.verdict->reason == Reason::node_lost && !update.is_halted()) {
    release_reservation(update);
    return;
  }
  run.awaits_answer = run.verdict->reason == Reason::question;
  const bool completed = run.state == RunState::completed && !run.awaits_answer;
  const bool reads_outbox = completed && outputs.has_outbox && may_chain(run.role);
  if (is_root && !reads_outbox && !(completed && (update.family.progress || outputs.wants_check))) {
    end_lone_root(update, outputs);
    return;
  }
  if (is_root) {
    open_family(update);
  }
  if (outputs.check) {
    note_checked_change(update.family.progress.value(), *outputs.check);
  }
  if (!completed) {
    intend_changes(update, run, ChangeIntent::keep);
    // The draft gets this work, as it would a root's, unless a later child completes without it.
    if (run.role == Role::child && run.is_hosted && run.layer && is_stop_by_a_limit(*run.verdict)) {
      update.root().layer = run.layer;
    }
  } else if (keeps_changes(run.role)) {
    build_on(update, run, outputs);
  }
  if (reads_outbox) {
    schedule_follow_up(update, run, FollowUp::outbox);
  }
  advance_family(update);
}

}  // namespace

void end_run(FamilyUpdate& update, StoredRun& run, const Verdict& verdict,
             const AttemptOutputs& outputs) {
  transition(run, event_ending_in(verdict.state), update.now, verdict);
  update.journal(
      {.kind = EventKind::ended, .run = run.id, .state = verdict.state, .reason = verdict.reason});
  if (run.role != Role::check) {  // What a check's end means is told with its family's.
    notify_of_end(update, run.id, verdict);
  }
  follow_end(update, run, outputs);
}

void advance_family(FamilyUpdate& update) {
  if (!update.family.progress || has_work_left(update)) {
    return;
  }
  const auto& progress = *update.family.progress;
  if (const auto cause = why_incomplete(update.family)) {
    auto record = progress.loop.value_or(LoopRecord{});
    record.state = LoopState::incomplete;
    record.message = *cause;
    close_family(update, std::move(record));
  } else if (progress.has_declared || progress.loop) {
    schedule_follow_up(update, update.root(), FollowUp::loop);
  } else {
    close_family(update, std::nullopt);
  }
}

void close_family(FamilyUpdate& update, std::optional<LoopRecord> loop) {
  auto& root = update.root();
  release_reservation(update);
  if (loop) {
    update.journal({.kind = EventKind::loop_ended,
                    .run = root.id,
                    .message = outcome_text(name_of(loop->state), loop->message)});
    update.effects.loop_outcome = loop->state;
  }
  const bool held_back = loop && holds_changes_back(loop->state);
  if (held_back) {
    notify_of_block(update, *loop);
  }
  update.effects.succeeded = !held_back;
  intend_changes(update, root, held_back ? ChangeIntent::keep : ChangeIntent::apply);
  auto& progress = update.family.progress.value();
  progress.is_open = false;
  progress.loop = std::move(loop);
  progress.closed_at = update.now;
}

void halt_family(FamilyUpdate& update, const std::string& cause) {
  if (auto& progress = update.family.progress; progress && !progress->halted) {
    progress->halted = cause;
  }
}

}  // namespace troupe::runs
