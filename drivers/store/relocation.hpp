#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "drivers/store/postgres/postgres.hpp"

namespace troupe {

// Moves the SQLite store in `state` into an empty PostgreSQL database, where its work becomes that
// of `node`. The file stays, marked so that no node uses it. Returns the number of runs.
Result<std::int64_t> relocate(const std::filesystem::path& state, const sql::Server& server,
                              const std::string& node, const std::string& identity);

// Fails if a node that joined a cluster would leave runs behind in `state`.
Result<Done> check_nothing_to_relocate(const std::filesystem::path& state);

}  // namespace troupe
