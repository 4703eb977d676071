#pragma once

#include "actors/triggers/forge_rules.hpp"
#include "drivers/forges/forge.hpp"
#include "drivers/posix/host.hpp"

// These functions ask the forge what the decision on an event rests on. They block, and ask only
// what a rule or an open run makes worth asking.
namespace troupe {

struct EventLookup {
  const Delivery& delivery;
  const Config& config;
  forges::Api& api;
  const Host& host;
  Instant now;
};

using CompletedEvent = tl::expected<ForgeEvent, Ignored>;

ForgeResult<CompletedEvent> complete_event(const EventLookup& lookup, ForgeEvent event);

// Where the thread has used up its rounds, this also says so there, once.
ForgeResult<DecideDelivery> decide_with_forge(const EventLookup& lookup, const ForgeEvent& event,
                                              const SubjectHistory& known);

// ci_events.cpp: leaves out the statuses that Troupe has set.
ForgeResult<std::vector<CiCheck>> checks_of_ci(forges::Api& api, const RepositoryRef& repository,
                                               const std::string& commit);

// ci_events.cpp: finds the failed checks of the event's commit, and what that commit is the head
// of.
ForgeResult<CompletedEvent> complete_ci_event(const EventLookup& lookup, ForgeEvent event);

}  // namespace troupe
