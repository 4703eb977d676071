#pragma once

#include "messages/actors/basics.hpp"
#include "messages/actors/store.hpp"
#include "messages/monitoring.hpp"

namespace troupe {

// A try at sending a notification is over.
struct Posted {
  Notification notification;
  Result<ChatResponse> answer;
};

using NotifierActor =
    Inspectable::extend<caf::reacts_to<Committed>, caf::reacts_to<Posted>, caf::reacts_to<Wake>>;

}  // namespace troupe
