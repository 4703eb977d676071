#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "messages/deliveries.hpp"

// These rules tell whether a webhook and a poll have brought the same event.
namespace troupe::runs {

// Returns the name of the event's deed if that can happen only once, and else an empty text.
std::string single_deed_of(const ForgeEvent& event);

// Labels count only if the event has `labels_before`.
std::vector<Sighting> sightings_in(const ForgeEvent& event, Instant now);

// Finds the same deed among those that came the other way.
const Sighting* copy_of(const Sighting& deed, std::span<const Sighting> known);

// Tells whether a deed that counts as a copy is later than its original, and so may be another one.
bool may_be_new(std::span<const Sighting> deeds, std::span<const Sighting> known);

// An event is a copy if all of its deeds have come the other way, or if one of them has and has
// started a run.
std::optional<Ignored> why_copy(std::span<const Sighting> deeds, std::span<const Sighting> known);

// Makes the changes of labels that have come the other way part of `labels_before`.
void discount_copied_labels(ForgeEvent& event, std::span<const Sighting> known, Instant now);

}  // namespace troupe::runs
