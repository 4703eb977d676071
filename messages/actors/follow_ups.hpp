#pragma once

#include <string>

#include "messages/actors/basics.hpp"
#include "messages/actors/store.hpp"
#include "messages/outbox.hpp"

namespace troupe {

// The runtime has read a completed run's outbox.
struct OutboxRead {
  ParentRun parent;
  Result<Outbox> outbox;
};

using OutboxChainerActor = Inspectable::extend<caf::reacts_to<Committed>,
                                               caf::reacts_to<OutboxRead>, caf::reacts_to<Wake>>;

// The runtime has read the report of the pass that a Loop waited for.
struct ReportRead {
  ParentRun root;
  Result<std::string> report;
};

using LoopExecutorActor = Inspectable::extend<caf::reacts_to<Committed>, caf::reacts_to<ReportRead>,
                                              caf::reacts_to<Wake>>;

}  // namespace troupe
