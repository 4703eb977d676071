#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "config/config.hpp"
#include "drivers/store/transaction.hpp"
#include "messages/backup.hpp"

// A backup is a SQLite file with the store's tables, whichever engine they came from.
namespace troupe {

// This works while nodes are running. Returns the number of runs.
Result<std::int64_t> back_up(const Config& config, const std::filesystem::path& file);

// Fills an empty store from a backup, or leaves it empty. `amend` changes the copy before that.
Result<Done> restore_backup(const Config& config, const std::filesystem::path& file,
                            const std::function<void(Transaction&)>& amend);

// Lists the roots of the families in which anything is still to happen.
std::vector<RunId> load_unfinished_roots(Transaction& tx);

// Also pauses the store, moves schedules on to now, and deletes notifications, tokens and sessions.
// Returns the time of the backup.
Instant save_as_restored(Transaction& tx);

std::optional<Instant> load_restore_time(Transaction& tx);

}  // namespace troupe
