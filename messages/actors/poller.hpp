#pragma once

#include <optional>
#include <string>

#include "messages/actors/basics.hpp"
#include "messages/actors/store.hpp"
#include "messages/polling.hpp"

namespace troupe {

// The forge has told which repositories its `repos` stand for.
struct ReposExpanded {
  SyncWatches watches;
  std::optional<ForgeError> error;
};

// One repository has been polled, perhaps only in part.
struct Polled {
  NotePoll note;
  std::optional<ForgeError> error;
};

using ForgePollerActor = Inspectable::extend<caf::reacts_to<ReposExpanded>, caf::reacts_to<Polled>,
                                             caf::reacts_to<Reconfigured>,
                                             caf::reacts_to<Committed>, caf::reacts_to<Wake>>;

}  // namespace troupe
