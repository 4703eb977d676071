#pragma once

#include <optional>
#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/stored_family.hpp"

// Loads and saves the rows that change during the life of a family.
namespace troupe {

// Loads the family that this run belongs to. Returns nothing if the run is not stored.
std::optional<StoredFamily> load_family(Transaction& tx, const RunId& run);

// Writes the rows in which `changed` differs from `loaded`. Both have the same runs.
void save_family(Transaction& tx, const StoredFamily& loaded, const StoredFamily& changed);

void add_declarations(Transaction& tx, const RunId& root, const std::vector<Declaration>& more);

}  // namespace troupe
