#pragma once

#include <optional>

#include "drivers/store/transaction.hpp"

// Loads what a worker session needs to know about its attempt.
namespace troupe {

// Loads the attempt with its run's origin, lineage and spec. Returns nothing unless the attempt is
// running or superseded.
Result<std::optional<Assignment>> load_assignment(Transaction& tx, const AttemptId& attempt);

Result<FamilyContext> load_family_context(Transaction& tx, const Lineage& lineage);

}  // namespace troupe
