#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "messages/actors/basics.hpp"
#include "messages/actors/store.hpp"

namespace troupe {

struct ReadDelivery {
  Delivery delivery;
  tl::expected<ForgeEvent, Ignored> event;
};

// The intake's lane has read the payloads of these deliveries.
struct PayloadsRead {
  std::vector<ReadDelivery> deliveries;
};

// The intake sends this to itself, to go on with a subject after a failure.
struct RetrySubject {
  std::string subject;
};

using ForgeIntakeActor =
    Inspectable::extend<caf::reacts_to<Committed>, caf::reacts_to<PayloadsRead>,
                        caf::reacts_to<RetrySubject>, caf::reacts_to<Wake>>;

// Asks a trigger actor to match an event against its rules. The actor answers once it has stored
// the decision, or with the error of a forge that it could not ask.
struct MatchEvent {
  using Reply = ForgeResult<Done>;
  Delivery delivery;
  ForgeEvent event;
  std::string lane;  // The calls to the forge go into this lane.
};

// The forge has told what an event's payload left out.
struct EventCompleted {
  std::uint64_t match = 0;
  ForgeResult<tl::expected<ForgeEvent, Ignored>> event;
};

// The forge has told all that the decision on an event rests on.
struct EventDecided {
  std::uint64_t match = 0;
  ForgeResult<DecideDelivery> decision;
};

// Work on a match has thrown an exception.
struct MatchCrashed {
  std::uint64_t match = 0;
  std::string cause;
};

using ForgeTriggerActor =
    Inspectable::extend<Answers<MatchEvent>, caf::reacts_to<EventCompleted>,
                        caf::reacts_to<EventDecided>, caf::reacts_to<MatchCrashed>>;

// A webhook rule's address has been posted to, with the right token.
struct WebhookPosted {
  using Reply = std::vector<Submitted>;  // This is empty if the rule is at its hourly limit.
  std::string rule;
  std::string body;
};

using WebhookTriggerActor = Inspectable::extend<Answers<WebhookPosted>>;

// One step of a publication has been taken.
struct Stepped {
  std::string repository;
  NotePublication note;
};

using ForgePublisherActor =
    Inspectable::extend<caf::reacts_to<Committed>, caf::reacts_to<Stepped>, caf::reacts_to<Wake>>;

}  // namespace troupe
