#pragma once

#include <optional>
#include <string>

#include "messages/time.hpp"

// These rules say how far the wall clock can be trusted when ages are counted. The machine's uptime
// cannot be set, so it shows how much time has really passed.
namespace troupe {

// A clock that has jumped ahead is trusted once the machine has run for this long after the jump.
constexpr Duration clock_probation = std::chrono::days(7);

struct ClockReading {
  Instant wall;
  std::string boot_id;
  Duration uptime{};
};

// A ClockJump is the time that the clock showed after a jump, advanced by the uptime since then.
struct ClockJump {
  Instant time;
  Duration age{};
};

struct ClockTrust {
  Instant trusted;  // The trusted time is never later than the wall clock.
  std::string boot_id;
  Duration uptime{};
  std::optional<ClockJump> jump;
};

// Makes the first reading of a state folder that was last written at `last_use`.
ClockTrust first_trust(Instant last_use, const ClockReading& now);

ClockTrust next_trust(const ClockTrust& before, const ClockReading& now);

}  // namespace troupe
