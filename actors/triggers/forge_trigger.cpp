#include "actors/triggers/forge_trigger.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/triggers/forge_rules.hpp"
#include "config/triggers/kind.hpp"

namespace troupe {

ForgeTriggerActor::behavior_type ForgeTrigger::make_behavior() {
  register_self(std::string(name_of(type_)));
  return {
      [this](MatchEvent& request) { return match_event(std::move(request)); },
      [this](GetStatus) { return status(detail()); },
  };
}

ForgeTrigger::Promise ForgeTrigger::match_event(MatchEvent request) {
  auto promise = make_response_promise<Result<Done>>();
  const auto& event = *request.author_check.event;
  LoadSubjectHistory recall{subject_key(request.delivery.forge, event.subject),
                            event.head.value_or(PullHead{}).commit};
  ask_store(std::move(recall), [this, request = std::move(request),
                                promise](const Result<SubjectHistory>& known) mutable {
    known ? conclude(request, *known, promise)
          : void(promise.deliver(Result<Done>(failure_of(known))));
  });
  return promise;
}

void ForgeTrigger::conclude(const MatchEvent& request, const SubjectHistory& known,
                            Promise promise) {
  const auto& [event, ignored, allowed] = request.author_check;
  auto decision = decide(request.delivery, *event, ignored, known, *node_context().config.get());
  if (decision.run && !allowed) {  // A reload has added the rule since.
    promise.deliver(Result<Done>(fail(Fault::unavailable, "the author has not been looked up")));
    return;
  }
  ask_store(std::move(decision),
            [promise](Result<Done> stored) mutable { promise.deliver(std::move(stored)); });
}

std::string ForgeTrigger::detail() const {
  const auto config = node_context().config.get();
  const auto rules = std::ranges::count_if(config->triggers, [this](const Trigger& trigger) {
    return trigger.forge && std::get<EventRule>(trigger.on).kind->event == type_;
  });
  return rules == 0 ? "no rules" : fmt::format("rules: {}", rules);
}

}  // namespace troupe
