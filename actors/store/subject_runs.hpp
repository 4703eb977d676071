#pragma once

#include <cstdint>

#include "drivers/store/publications.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {

// The limit is on what events start, so it does not hold a run that is started by hand.
enum class HourlyLimit : std::uint8_t { applies, waived };

// Stores the publication of a new run on an issue or a pull request, and has the forge told. The
// run is held if its subject has had its runs for the hour.
void admit_to_subject(Transaction& tx, NewPublication publication, HourlyLimit limit);

}  // namespace troupe
