#pragma once

#include <string>
#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/deliveries.hpp"

// What webhooks and polls have each told of an issue or a pull request.
namespace troupe {

// Loads the sightings that have a value, and those of the one deed that has none.
std::vector<Sighting> load_sightings(Transaction& tx, const std::string& subject_key,
                                     const std::string& deed);

// Of two sightings that differ only in their times, the later one is kept.
void save_sighting(Transaction& tx, const std::string& subject_key, const Sighting& sighting);

}  // namespace troupe
