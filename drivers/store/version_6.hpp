#pragma once

#include "drivers/store/database.hpp"

namespace troupe::sql {

// Gives the runs of an older store their titles, and its deliveries their repositories.
void convert_from_version_6(Database& db);

}  // namespace troupe::sql
