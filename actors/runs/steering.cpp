#include "actors/runs/steering.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/runs/commands.hpp"

namespace troupe::runs {

Result<RunId> listener_for(FamilyUpdate& update, const RunId& id) {
  const auto& run = update.run(id);
  const auto& all = update.family.runs;
  const auto next =
      std::ranges::find_if(all, [](const auto& one) { return !has_ended(one.state); });
  const auto& listener = run.role == Role::root && next != all.end() ? *next : run;
  if (has_ended(listener.state) || !keeps_changes(listener.role) || listener.cancel_requested) {
    return fail(Fault::conflict,
                fmt::format("no agent is at work on the task of run {}, so the message was not "
                            "stored; once it has ended, use `troupe continue {} --task TEXT`",
                            id.text, update.root().id.text));
  }
  constexpr int max_waiting = 100;
  if (listener.messages - listener.messages_given >= max_waiting) {
    return fail(Fault::conflict, fmt::format("run {} has {} messages waiting, and takes no more",
                                             listener.id.text, max_waiting));
  }
  return listener.id;
}

bool can_listen(const NewRun& as_stored) {
  return takes_messages(as_stored.spec) && as_stored.kind != WorkerKind::manual;
}

int add_message(FamilyUpdate& update, const RunId& id, const std::string& summary) {
  auto& run = update.run(id);
  update.journal({.kind = EventKind::message,
                  .run = id,
                  .message = fmt::format("{}. {}", ++run.messages, summary)});
  return run.messages;
}

void note_messages_given(FamilyUpdate& update, const AttemptId& attempt, int up_to) {
  for (auto& run = update.run(attempt.run); run.messages_given < std::min(up_to, run.messages);) {
    update.journal(attempt, {.kind = EventKind::message_given,
                             .message = fmt::format("message {}", ++run.messages_given)});
  }
}

Result<Done> hand_over(FamilyUpdate& update, const RunId& continuation) {
  auto& root = update.root();
  if (update.is_open()) {
    return fail(
        Fault::conflict,
        fmt::format("the family of run {0} is still at work; see `troupe wait {0}`", root.id.text));
  }
  root.continued_by = continuation;
  root.awaits_answer = false;
  supersede_lost_attempts(root);
  update.journal(
      {.kind = EventKind::continued, .run = root.id, .message = "by run " + continuation.text});
  return Done{};
}

// A comment on a newer commit asks for work that the open run cannot see.
bool is_steered_by(const RunRecord& open, const NewRun& as_stored, const NewRun& wanted) {
  const auto& spec = as_stored.spec;
  const bool is_listening =
      open.attempts.empty() ? open.continues.has_value() : as_stored.kind == WorkerKind::agent;
  return is_listening && takes_messages(spec) && takes_messages(wanted.spec) &&
         (open.origin.trigger == wanted.origin.trigger || open.continues) &&
         spec.flow == wanted.spec.flow && spec.hosted == wanted.spec.hosted &&
         spec.about.value().commit == wanted.spec.about.value().commit;
}

}  // namespace troupe::runs
