#pragma once

#include "drivers/forges/rest.hpp"

namespace troupe::forges::github {

// Adds who has edited the item's body and when, which only GraphQL tells. Where that is refused or
// shut off, it clears `tells_edits`.
ForgeResult<void> add_text_edits(const Rest& rest, Timeline& timeline);

}  // namespace troupe::forges::github
