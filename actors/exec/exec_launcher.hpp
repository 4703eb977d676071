#pragma once

#include <filesystem>

#include "config/config.hpp"
#include "drivers/keeper/start_or_adopt.hpp"
#include "messages/attempt_status.hpp"
#include "messages/exec.hpp"

namespace troupe {

// An exec's folder has the parts of an attempt's that a keeper needs: the lock, the record, the
// FIFO and two logs.
AttemptFolder exec_folder(const std::filesystem::path& state, const ExecKey& key);

// These do the work of Runtime::start_or_adopt_exec and read_exec_output, and block meanwhile.
Result<AttemptStatus> start_or_adopt_exec_keeper(const OpenExec& exec, const Config& config,
                                                 const KeeperServices& services);
Result<ExecOutput> load_exec_output(const std::filesystem::path& state, const ExecReceipt& receipt);

}  // namespace troupe
