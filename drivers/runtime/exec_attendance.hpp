#pragma once

#include <filesystem>

#include "drivers/runtime/keeper_launch.hpp"
#include "messages/exec.hpp"
#include "messages/sighting.hpp"

namespace troupe {

// It has what a keeper needs of an attempt's folder: the lock, the record, the FIFO and two logs.
AttemptFolder exec_folder(const std::filesystem::path& state, const ExecKey& key);

// Runtime::attend_exec and Runtime::read_exec_output, as blocking calls.
Result<Sighting> look_at_exec(const OpenExec& exec, const Config& config, const Site& site);
Result<ExecOutput> load_exec_output(const std::filesystem::path& state, const ExecReceipt& receipt);

}  // namespace troupe
