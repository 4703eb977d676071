#pragma once

#include "messages/actors/basics.hpp"
#include "messages/actors/store.hpp"

namespace troupe {

using DispatcherActor = Inspectable::extend<caf::reacts_to<Committed>, caf::reacts_to<Reconfigured>,
                                            caf::reacts_to<Wake>>;

}  // namespace troupe
