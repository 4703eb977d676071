#pragma once

#include "messages/actors/basics.hpp"

namespace troupe {

using CronTriggerActor = Inspectable::extend<caf::reacts_to<Reconfigured>, caf::reacts_to<Wake>>;

}  // namespace troupe
