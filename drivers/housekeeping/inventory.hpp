#pragma once

#include <map>

#include "drivers/state/caches.hpp"
#include "drivers/store/retention.hpp"

// An inventory says what takes the space in a state folder.
namespace troupe {

enum class SpaceCategory : std::uint8_t {
  open_runs,
  ended_runs,
  kept_work,  // These runs have ended, and their work is nowhere else.
  temporary,
  copies,
  spares,
  setups,
  mirrors,
  execs,
  database,
};

constexpr auto names(SpaceCategory /*tag*/) {
  using enum SpaceCategory;
  return name_table<SpaceCategory>({{open_runs, "open-runs"},
                                    {ended_runs, "ended-runs"},
                                    {kept_work, "kept-work"},
                                    {temporary, "temporary"},
                                    {copies, "copies"},
                                    {spares, "spares"},
                                    {setups, "setups"},
                                    {mirrors, "mirrors"},
                                    {execs, "execs"},
                                    {database, "database"}});
}

struct Amount {
  std::int64_t count = 0;
  std::int64_t bytes = 0;
};

using Amounts = std::map<SpaceCategory, Amount>;

template <class Thing>
struct Measured {
  Thing thing;
  SpaceCategory kind = SpaceCategory::open_runs;
  std::int64_t bytes = 0;

  void add_to(Amounts& amounts) const {
    amounts[kind].count += 1;
    amounts[kind].bytes += bytes;
  }
};

struct Inventory {
  Amounts totals;
  // The attempts of these folders are over.
  std::vector<Measured<std::filesystem::path>> temporary;
  std::vector<Measured<Cache>> caches;
  std::vector<Measured<EndedFamily>> families;
};

// Taking an inventory writes nothing, so it works on a full disk. A file with several hard links
// counts once, for the kind that is kept longest.
Inventory take_inventory(const std::filesystem::path& state, std::vector<EndedFamily> families);

}  // namespace troupe
