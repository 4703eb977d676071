#include "actors/runs/follow_ups.hpp"

#include <fmt/core.h>

#include "actors/runs/endings.hpp"

namespace troupe::runs {
namespace {

// Returns whether the follow-up was due.
bool clear_follow_up(StoredRun& run, FollowUp kind) {
  if (run.follow_up != kind) {
    return false;
  }
  run.follow_up.reset();
  return true;
}

}  // namespace

void note_outbox(FamilyUpdate& update, const NoteOutbox& note) {
  if (!clear_follow_up(update.run(note.parent), FollowUp::outbox)) {
    return;
  }
  if (note.halt) {
    halt_family(update, *note.halt);
  }
  auto& effects = update.effects;
  if (!update.is_halted()) {
    effects.new_members = note.children;
  }
  effects.refusals[note.parent] = note.refusals;
  effects.declared = note.declared;
  effects.actions = note.actions;
  auto& progress = update.family.progress.value();
  progress.has_declared = progress.has_declared || !note.declared.empty();
  update.journal(
      {.kind = EventKind::outbox_read,
       .run = note.parent,
       .message = fmt::format("{} queued, {} declared, {} refused{}{}", effects.new_members.size(),
                              note.declared.size(), note.refusals.size(),
                              note.remark.empty() ? "" : "; ", note.remark)});
  advance_family(update);
}

void advance_loop(FamilyUpdate& update, const AdvanceLoop& step) {
  auto& progress = update.family.progress;
  const auto awaited = progress && progress->loop ? progress->loop->awaited : std::nullopt;
  if (awaited != step.after || !clear_follow_up(update.root(), FollowUp::loop)) {
    return;
  }
  if (update.is_halted()) {
    advance_family(update);
  } else if (step.next) {
    progress.value().loop = step.loop;
    update.effects.new_members.push_back(*step.next);
  } else {
    close_family(update, step.loop);
  }
}

void set_aside(FamilyUpdate& update, const SetAside& request) {
  if (clear_follow_up(update.run(request.run), request.kind)) {
    halt_family(update, "internal-error: " + request.cause);
    advance_family(update);
  }
}

}  // namespace troupe::runs
