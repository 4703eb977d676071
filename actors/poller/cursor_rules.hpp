#pragma once

#include <span>

#include "drivers/forges/timeline.hpp"
#include "messages/polling.hpp"

// These rules move a repository's cursor. It follows the times of the forge's own updates, so that
// a wrong clock on either side loses nothing. It passes an update only once the forge has had time
// to show all that happened before.
namespace troupe {

// This is one moment by both clocks.
struct PollClock {
  Instant node;
  Instant forge;

  [[nodiscard]] Instant on_forge(Instant node_time) const { return node_time + (forge - node); }
};

// A first poll lists the updates of this long a time, to learn whether the repository is quiet.
constexpr auto first_poll_span = std::chrono::days(1);

// Returns the cursor for which these updates, and all before them, are history.
PollCursor cursor_after(std::span<const forges::Update> history, PollClock now, Duration lag);

// Returns the cursor that a poll starts from. A watch has none before its first poll or delivery.
std::optional<PollCursor> resumed_cursor(const Watch& watch, PollClock now, Duration lag);

// Has every listed item read again, if the forge now shows all up to the newest update.
void begin_last_look(PollCursor& cursor, Instant now, Duration lag);

// Moves the cursor after a poll that has read all that it had to. `listed` is when the list came.
void advance_cursor(PollCursor& cursor, std::span<const forges::Update> updates, PollClock listed);

// Moves the cursor after a poll that has found every new head.
void advance_ci_cursor(PollCursor& cursor, PollClock began);

}  // namespace troupe
