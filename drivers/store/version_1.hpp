#pragma once

#include "drivers/store/database.hpp"

namespace troupe::sql {

// Converts the rows that version 1 of the schema stored, once the tables are those of version 2.
void convert_from_version_1(Database& db);

}  // namespace troupe::sql
