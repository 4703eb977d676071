#include "drivers/store/sightings.hpp"

namespace troupe {

std::vector<Sighting> load_sightings(Transaction& tx, const std::string& subject_key,
                                     const std::string& deed) {
  std::vector<Sighting> sightings;
  for (const auto& row : tx.db.run("SELECT name, value, is_polled, at, run_id FROM sightings "
                                   "WHERE subject_key = $1 AND (value <> '' OR name = $2)",
                                   subject_key, deed)) {
    auto& seen = sightings.emplace_back();
    row.read(seen.name, seen.value, seen.is_polled, seen.at, seen.run);
  }
  return sightings;
}

void save_sighting(Transaction& tx, const std::string& subject_key, const Sighting& sighting) {
  tx.db.run(
      "INSERT INTO sightings VALUES ($1, $2, $3, $4, $5, $6) "
      "ON CONFLICT (subject_key, name, value, is_polled) DO UPDATE "
      "SET at = excluded.at, run_id = excluded.run_id WHERE sightings.at <= excluded.at",
      subject_key, sighting.name, sighting.value, sighting.is_polled, sighting.at, sighting.run);
}

}  // namespace troupe
