#include "actors/triggers/forge_trigger.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "actors/runs/sightings.hpp"
#include "actors/triggers/event_lookups.hpp"
#include "config/triggers/kind.hpp"

namespace troupe {

ForgeTriggerActor::behavior_type ForgeTrigger::make_behavior() {
  register_self(std::string(name_of(type_)));
  return {
      [this](MatchEvent& request) { return begin(std::move(request)); },
      [this](EventCompleted& completed) { on_completed(std::move(completed)); },
      [this](EventDecided& decided) { store_decision(decided.match, std::move(decided.decision)); },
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
      {ForgeLane::Kind::intake, match.delivery.forge, match.lane},
      [self = ForgeTriggerActor(this), id, call = std::move(call), delivery = match.delivery,
       config = match.config, now = node_context().now](ForgeClients& forges, const Host& host) {
        try {
          caf::anon_send(
              self, Message{id, forges.api(delivery.forge, *config).and_then([&](const auto& api) {
                              return call(EventLookup{delivery, *config, *api, host, now()});
                            })});
        } catch (const std::exception& bug) {
          caf::anon_send(self, MatchCrashed{id, bug.what()});
        }
      });
}

caf::typed_response_promise<ForgeTrigger::Answer> ForgeTrigger::begin(MatchEvent request) {
  auto promise = make_response_promise<Answer>();
  const auto id = next_id_++;
  matches_.emplace(id, Match{promise, node_context().config.get(), std::move(request.delivery),
                             std::move(request.lane)});
  ask_forge<EventCompleted>(id, [event = std::move(request.event)](const EventLookup& lookup) {
    return complete_event(lookup, event);
  });
  return promise;
}

void ForgeTrigger::on_completed(EventCompleted completed) {
  const auto id = completed.match;
  const auto& delivery = matches_.at(id).delivery;
  if (!completed.event || !*completed.event) {
    store_decision(id, completed.event.map([&](const CompletedEvent& ignored) {
      return DecideDelivery{delivery.seq, ignored.error()};
    }));
    return;
  }
  auto& event = **completed.event;
  // Anyone can put one of Troupe's commits into a fork.
  const auto head = event.head.value_or(PullHead{});
  LoadSubjectHistory request{delivery.forge,
                             event.subject,
                             head.from_fork ? "" : head.commit,
                             event_identity(event, delivery.forge),
                             runs::single_deed_of(event),
                             event.at,
                             event.comment || event.review};
  ask_store(std::move(request),
            [this, id, event = std::move(event)](const Result<SubjectHistory>& known) {
              if (!known) {
                answer(id, failure_of(known));
                return;
              }
              ask_forge<EventDecided>(id, [event, known = *known](const EventLookup& lookup) {
                return decide_with_forge(lookup, event, known);
              });
            });
}

// The same delivery would only cause the same exception again.
void ForgeTrigger::set_aside(const MatchCrashed& crash) {
  store_decision(crash.match, DecideDelivery{matches_.at(crash.match).delivery.seq,
                                             Ignored{IgnoreReason::internal_error, crash.cause}});
}

bool ForgeTrigger::is_watched(const Match& match, const ForgeEvent& event) {
  const auto& [delivery, config] = std::tie(match.delivery, *match.config);
  return !event.polled && !delivery.event.starts_with(found_prefix) &&
         config.forges.at(delivery.forge).poll &&
         has_rule_for(event.subject, delivery.forge, config);
}

// After a reload the intake sends the event again, so that only the rules in force start runs.
void ForgeTrigger::store_decision(std::uint64_t id, ForgeResult<DecideDelivery> decision) {
  if (!decision) {
    answer(id, MatchEvent::Reply(failure_of(decision)));
  } else if (matches_.at(id).config != node_context().config.get()) {
    answer(id, fail(Fault::unavailable, "the config was reloaded during the match"));
  } else {
    if (const auto& match = matches_.at(id);
        decision->event && is_watched(match, *decision->event)) {
      const auto type = match.config->forges.at(match.delivery.forge).type;
      decision->watch = {node_context().started_at, forges::driver_of(type).lag};
    }
    ask_store(std::move(*decision), [this, id](const Result<Done>& stored) {
      answer(id, stored ? Answer(MatchEvent::Reply()) : failure_of(stored));
    });
  }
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
