#pragma once

#include "drivers/store/database.hpp"

namespace troupe::sql {

// Brings the schema up to this version's, in one transaction. Refuses a newer one.
// In a cluster, `node` is the one that asks.
void migrate(Database& db, const std::string& node = "");

// Throws unless the schema is this version's. A reader calls this, since it cannot migrate.
void require_current_schema(Database& db);

}  // namespace troupe::sql
