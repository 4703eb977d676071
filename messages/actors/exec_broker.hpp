#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/actors/store.hpp"
#include "messages/attempt_status.hpp"
#include "messages/exec.hpp"

namespace troupe {

// Answers once the exec has ended, or with nothing when patience has run out.
struct AwaitExec {
  using Reply = std::optional<ExecReceipt>;
  std::string id;
  Duration timeout{};
};

// From the broker to itself.
struct WaitTimedOut {
  std::uint64_t waiter = 0;
};

struct ExecStatusObserved {
  ExecKey key;
  Result<AttemptStatus> observed;
};

struct ExecKeeperDone {
  ExecKey key;
};

struct ExecFoldersRemoved {
  std::vector<ExecKey> keys;
};

using ExecBrokerActor =
    Inspectable::extend<Answers<AwaitExec>, caf::reacts_to<WaitTimedOut>, caf::reacts_to<Committed>,
                        caf::reacts_to<ExecStatusObserved>, caf::reacts_to<ExecKeeperDone>,
                        caf::reacts_to<ExecFoldersRemoved>, caf::reacts_to<Reconfigured>,
                        caf::reacts_to<Wake>>;

}  // namespace troupe
