#pragma once

#include <optional>
#include <string>

#include "messages/actors/basics.hpp"
#include "messages/actors/store.hpp"

namespace troupe {

struct Vetted {
  Delivery delivery;
  Asked<Vetting> vetting;
};

using ForgeIntakeActor =
    Inspectable::extend<caf::reacts_to<Committed>, caf::reacts_to<Vetted>, caf::reacts_to<Wake>>;

// Asks a trigger actor to hold an event against its rules. Answered once the decision is stored.
struct Consider {
  using Reply = Done;
  Delivery delivery;
  Vetting vetting;
};

using ForgeTriggerActor = Inspectable::extend<Answers<Consider>>;

// One step of a publication has been taken.
struct Stepped {
  std::string repository;
  NotePublication note;
};

using ForgePublisherActor =
    Inspectable::extend<caf::reacts_to<Committed>, caf::reacts_to<Stepped>, caf::reacts_to<Wake>>;

}  // namespace troupe
