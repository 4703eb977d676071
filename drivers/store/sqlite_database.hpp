#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "drivers/store/database.hpp"

namespace troupe::sql {

enum class Access : std::uint8_t { read_only, read_write };

std::unique_ptr<Database> open_sqlite(const std::filesystem::path& file, Access access);

// Writes a snapshot of a database that may be in use into a new file for its owner alone, and runs
// `statements` on that copy. The file appears only once it is whole and on the disk.
void copy_sqlite(const std::filesystem::path& from, const std::filesystem::path& to,
                 const std::string& statements);

}  // namespace troupe::sql
