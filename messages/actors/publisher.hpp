#pragma once

#include "messages/actors/basics.hpp"
#include "messages/actors/store.hpp"

namespace troupe {

// The runtime has dealt with a run's layer.
struct LayerSettled {
  Unsettled work;
  Result<Changes> changes;
};

using PublisherActor = Inspectable::extend<caf::reacts_to<Committed>, caf::reacts_to<LayerSettled>,
                                           caf::reacts_to<Wake>>;

}  // namespace troupe
