#pragma once

#include <vector>

#include "messages/actors/basics.hpp"
#include "messages/ids.hpp"

namespace troupe {

struct FoldersRemoved {
  std::vector<AttemptId> attempts;
};

using JanitorActor = Inspectable::extend<caf::reacts_to<FoldersRemoved>,
                                         caf::reacts_to<Reconfigured>, caf::reacts_to<Wake>>;

}  // namespace troupe
