#pragma once

#include <filesystem>

#include "actors/worker/launch/keeper_launch.hpp"
#include "messages/attempt_status.hpp"
#include "messages/exec.hpp"

namespace troupe {

// It has what a keeper needs of an attempt's folder: the lock, the record, the FIFO and two logs.
AttemptFolder exec_folder(const std::filesystem::path& state, const ExecKey& key);

// Runtime::start_or_adopt_exec and Runtime::read_exec_output, as blocking calls.
Result<AttemptStatus> look_at_exec(const OpenExec& exec, const Config& config,
                                   const LaunchServices& services);
Result<ExecOutput> load_exec_output(const std::filesystem::path& state, const ExecReceipt& receipt);

}  // namespace troupe
