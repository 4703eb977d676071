#pragma once

#include <functional>
#include <string>
#include <variant>

#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/host.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "messages/attempt_status.hpp"

// Starts a keeper exactly once, for an attempt or an exec. Whoever holds the lock on its folder may
// act on it, and a keeper holds that lock for life. No worker starts before process.json exists,
// and no keeper starts once it does.
namespace troupe {

// What starting a keeper needs from the node.
struct KeeperServices {
  const Host& host;
  std::function<void(pid_t)> reap;  // Gets each keeper's pid, even if the keeper fails to begin.
};

// What the store knows about work that runs under a keeper.
struct KeeperClaim {
  AttemptFolder folder;
  WorkerKind kind = WorkerKind::plain;
  std::string boot_id;         // The machine's boot id when the work was claimed.
  bool began = false;          // A keeper has been seen for this work.
  std::string orphan_mark;     // A NAME=VALUE that all processes of the work start with.
  bool joins_sandbox = false;  // The work runs in another keeper's sandbox.
};

// Preparing the work gives a keeper to start, an end to record in its place, or a status to report
// while nothing is started yet.
using PreparedStart = std::variant<KeeperPlan, WorkerEnd, SettingUp, Transitioning, AwaitingPerson>;

struct KeeperSteps {
  // Runs with the lock held, and only if the work has never begun.
  std::function<Result<PreparedStart>()> prepare;
  // Adds to the evidence of work that has ended, once no orphan of it is left. It is optional.
  std::function<Result<Evidence>(Evidence)> collect;
};

// Says how the work stands, having started it if it never began. This call blocks.
Result<AttemptStatus> start_or_adopt_keeper(const KeeperClaim& claim, const KeeperSteps& steps,
                                            const KeeperServices& services);

}  // namespace troupe
