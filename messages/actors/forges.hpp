#pragma once

#include <optional>
#include <string>

#include "messages/actors/basics.hpp"
#include "messages/actors/store.hpp"

namespace troupe {

struct AuthorChecked {
  Delivery delivery;
  ForgeResult<AuthorCheck> author_check;
};

using ForgeIntakeActor = Inspectable::extend<caf::reacts_to<Committed>,
                                             caf::reacts_to<AuthorChecked>, caf::reacts_to<Wake>>;

// Asks a trigger actor to hold an event against its rules. Answered once the decision is stored.
struct MatchEvent {
  using Reply = Done;
  Delivery delivery;
  AuthorCheck author_check;
};

using ForgeTriggerActor = Inspectable::extend<Answers<MatchEvent>>;

// One step of a publication has been taken.
struct Stepped {
  std::string repository;
  NotePublication note;
};

using ForgePublisherActor =
    Inspectable::extend<caf::reacts_to<Committed>, caf::reacts_to<Stepped>, caf::reacts_to<Wake>>;

}  // namespace troupe
