#pragma once

#include <string>

#include "app/api/view.hpp"
#include "drivers/housekeeping/inventory.hpp"

namespace troupe {

struct SpaceReport {
  std::filesystem::path state;
  Amounts before;
  Amounts freed;  // In a dry run, this is what would be freed.
  bool dry_run = false;
};

View space_view(SpaceReport report);
std::string space_text(SpaceReport report);

}  // namespace troupe
