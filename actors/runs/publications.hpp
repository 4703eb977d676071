#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "messages/store_views.hpp"
#include "messages/stored_family.hpp"

// Which node tells the forge about a family, and which of its steps count.
namespace troupe::runs {

// Returns whether the root's own node has to take the publication over, since the changes are
// there. That happens only between two steps, so two nodes never call the forge at once.
bool passes_to_home_node(const StoredRun& root, const std::string& node,
                         const LostNodes& lost_nodes);

// Returns what the forge is told of changes that this node cannot reach.
std::optional<Shipment> stranded_shipment(const StoredRun& root, const std::string& node);

enum class StepOutcome : std::uint8_t {
  stored,
  outdated,       // The family has changed since the step was loaded, so the step does not count.
  first_failure,  // The timeline mentions only the first of several failures in a row.
  later_failure,
};

StepOutcome note_step(StoredPublication& publication, const NotePublication& step, Instant now);

}  // namespace troupe::runs
