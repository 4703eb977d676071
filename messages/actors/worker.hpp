#pragma once

#include "messages/actors/basics.hpp"
#include "messages/actors/store.hpp"
#include "messages/attempt_status.hpp"

namespace troupe {

// The runtime has looked at the attempt.
struct StatusObserved {
  Result<AttemptStatus> observed;
};

// The keeper has recorded the end, or has gone without.
struct KeeperDone {};

// The run's cancellation is stored. Stop its worker.
struct StopWorker {};

// The run has a new message, which its worker is to get.
struct PassMessages {};

// From a session to itself: the store should now hear that the worker runs.
struct Announce {
  NoteStarted start;
};

// From a session to itself: it is time to see what the worker has spent.
struct ReadMeter {};

// The runtime has read the meter of the attempt's gateway.
struct MeterRead {
  Meter meter;
};

using WorkerSessionActor =
    Inspectable::extend<caf::reacts_to<StatusObserved>, caf::reacts_to<KeeperDone>,
                        caf::reacts_to<StopWorker>, caf::reacts_to<PassMessages>,
                        caf::reacts_to<Announce>, caf::reacts_to<ReadMeter>,
                        caf::reacts_to<MeterRead>, caf::reacts_to<Wake>>;

// A session found that its worker was lost. Only its supervisor records that.
struct RecordLoss {
  using Reply = Done;
  FinishAttempt finish;
};

using WorkerSupervisorActor =
    Inspectable::extend<caf::reacts_to<Committed>, Answers<RecordLoss>, caf::reacts_to<Wake>>;

}  // namespace troupe
