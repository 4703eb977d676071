#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "drivers/store/database.hpp"

namespace troupe::sql {

enum class Access : std::uint8_t { read_only, read_write };

std::unique_ptr<Database> open_sqlite(const std::filesystem::path& file, Access access);

}  // namespace troupe::sql
