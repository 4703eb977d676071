#pragma once

#include <cstddef>

#include "messages/actors/basics.hpp"

namespace troupe {

// Answered once every child has started.
struct AwaitStarted {
  using Reply = Done;
};

// From a supervisor to itself, when a child's back-off is over.
struct RestartChild {
  std::size_t index = 0;
};

using SupervisorActor = Inspectable::extend<Answers<AwaitStarted>, caf::reacts_to<RestartChild>,
                                            caf::reacts_to<Reconfigured>, caf::reacts_to<Wake>>;

}  // namespace troupe
