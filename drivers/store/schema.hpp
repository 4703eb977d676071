#pragma once

#include "drivers/store/database.hpp"

namespace troupe::sql {

// Brings the schema up to this version's, in one transaction. Refuses a newer one.
void migrate(Database& db);

// For a reader, which cannot migrate.
void require_current_schema(Database& db);

}  // namespace troupe::sql
