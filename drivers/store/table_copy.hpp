#pragma once

#include "drivers/store/database.hpp"

// These functions copy a whole store between the two engines, which have the same tables.
namespace troupe::sql {

// The target must be empty. Its transaction is left open, for the caller to commit.
void copy_into_postgres(Database& sqlite, Database& postgres);

// Copies one snapshot of a database that may be in use, and commits the copy.
void copy_out_of_postgres(Database& postgres, Database& sqlite);

}  // namespace troupe::sql
