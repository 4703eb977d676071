#include "actors/triggers/forge_trigger.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "actors/triggers/forge_rules.hpp"
#include "config/triggers/kind.hpp"

namespace troupe {

ForgeTriggerActor::behavior_type ForgeTrigger::make_behavior() {
  register_self(std::string(name_of(type_)));
  return {
      [this](MatchEvent& request) { return begin(std::move(request)); },
      [this](EventCompleted& completed) { on_completed(std::move(completed)); },
      [this](const AuthorChecked& checked) { on_author_checked(checked); },
      [this](const MatchCrashed& crash) { set_aside(crash); },
      [this](GetStatus) { return status(detail()); },
  };
}

// CAF does not tell an intake that a promise was dropped, so it would wait for its deadline.
void ForgeTrigger::on_exit() {
  for (auto& [id, match] : std::exchange(matches_, {})) {
    match.promise.deliver(Answer(fail(Fault::unavailable, "a trigger actor is restarting")));
  }
}

template <class Message, class Call>
void ForgeTrigger::ask_forge(std::uint64_t id, Call call) {
  const auto& match = matches_.at(id);
  node_context().runtime->with_forge(
      {ForgeLane::Kind::intake, match.delivery.forge},
      [self = ForgeTriggerActor(this), id, call = std::move(call), forge = match.delivery.forge,
       config = match.config](ForgeClients& forges, const Host& /*host*/) {
        try {
          caf::anon_send(self,
                         Message{id, forges.api(forge, *config).and_then([&](const auto& api) {
                                   return call(*api);
                                 })});
        } catch (const std::exception& bug) {
          caf::anon_send(self, MatchCrashed{id, bug.what()});
        }
      });
}

caf::typed_response_promise<ForgeTrigger::Answer> ForgeTrigger::begin(MatchEvent request) {
  auto promise = make_response_promise<Answer>();
  const auto id = next_id_++;
  const auto config = node_context().config.get();
  const bool needs_forge =
      !screen(request.event) && may_match(request.event, request.delivery.forge, *config);
  matches_.emplace(id, Match{promise, config, std::move(request.delivery)});
  if (needs_forge) {
    ask_forge<EventCompleted>(
        id, [event = std::move(request.event)](forges::Api& api) { return api.complete(event); });
  } else {
    on_completed({id, std::move(request.event)});
  }
  return promise;
}

void ForgeTrigger::on_completed(EventCompleted completed) {
  const auto id = completed.match;
  if (!completed.event) {
    answer(id, MatchEvent::Reply(failure_of(completed.event)));
    return;
  }
  LoadSubjectHistory request{subject_key(matches_.at(id).delivery.forge, completed.event->subject),
                             completed.event->head.value_or(PullHead{}).commit};
  ask_store(std::move(request),
            [this, id, event = std::move(*completed.event)](const Result<SubjectHistory>& known) {
              known ? apply_rules(id, event, *known) : answer(id, failure_of(known));
            });
}

void ForgeTrigger::apply_rules(std::uint64_t id, const ForgeEvent& event,
                               const SubjectHistory& known) {
  auto& match = matches_.at(id);
  try {
    match.decision = decide(match.delivery, event, screen(event), known, *match.config);
  } catch (const std::exception& bug) {
    set_aside({id, bug.what()});
    return;
  }
  if (match.decision.run && event.actor) {
    ask_forge<AuthorChecked>(id,
                             [subject = event.subject, author = *event.actor](forges::Api& api) {
                               return api.may_trigger(subject, author);
                             });
    return;
  }
  refuse_author(match.decision);
  store_decision(id);
}

void ForgeTrigger::on_author_checked(const AuthorChecked& checked) {
  if (!checked.allowed) {
    answer(checked.match, MatchEvent::Reply(failure_of(checked.allowed)));
    return;
  }
  if (!*checked.allowed) {
    refuse_author(matches_.at(checked.match).decision);
  }
  store_decision(checked.match);
}

// The same delivery would only cause the same exception again.
void ForgeTrigger::set_aside(const MatchCrashed& crash) {
  auto& match = matches_.at(crash.match);
  match.decision = {match.delivery.seq, Ignored{IgnoreReason::internal_error, crash.cause}};
  store_decision(crash.match);
}

// After a reload the intake sends the event again, so that only the rules in force start runs.
void ForgeTrigger::store_decision(std::uint64_t id) {
  auto& match = matches_.at(id);
  if (match.config != node_context().config.get()) {
    answer(id, fail(Fault::unavailable, "the config was reloaded during the match"));
    return;
  }
  ask_store(std::move(match.decision), [this, id](const Result<Done>& stored) {
    answer(id, stored ? Answer(MatchEvent::Reply()) : failure_of(stored));
  });
}

void ForgeTrigger::answer(std::uint64_t id, Answer reply) {
  matches_.extract(id).mapped().promise.deliver(std::move(reply));
}

std::string ForgeTrigger::detail() const {
  const auto config = node_context().config.get();
  const auto rules = std::ranges::count_if(config->triggers, [this](const Trigger& trigger) {
    return trigger.forge && std::get<EventRule>(trigger.on).kind->event == type_;
  });
  return rules == 0 ? "no rules" : fmt::format("rules: {}", rules);
}

}  // namespace troupe
