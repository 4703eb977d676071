#include "drivers/housekeeping/clock_trust.hpp"

#include <algorithm>

namespace troupe {
namespace {

constexpr Duration usual_correction = std::chrono::minutes(1);

// Nothing measures how long a machine was off, so a long weekend is taken on trust.
constexpr Duration usual_downtime = std::chrono::days(3);

ClockTrust reconcile(Instant trusted, std::optional<ClockJump> jump, Duration tolerance,
                     const ClockReading& now) {
  if (jump && jump->age >= clock_probation) {
    trusted = std::max(trusted, jump->time);
    jump.reset();
  }
  if (now.wall <= trusted + tolerance) {
    return {now.wall, now.boot_id, now.uptime};
  }
  return {trusted, now.boot_id, now.uptime, jump.value_or(ClockJump{now.wall})};
}

}  // namespace

ClockTrust first_trust(Instant last_use, const ClockReading& now) {
  return reconcile(last_use, std::nullopt, usual_downtime, now);
}

ClockTrust next_trust(const ClockTrust& before, const ClockReading& now) {
  const bool same_boot = now.boot_id == before.boot_id && now.uptime >= before.uptime;
  const auto passed = same_boot ? now.uptime - before.uptime : now.uptime;
  auto jump = before.jump;
  if (jump) {
    jump = {jump->time + passed, jump->age + passed};
  }
  return reconcile(before.trusted + passed, jump, same_boot ? usual_correction : usual_downtime,
                   now);
}

}  // namespace troupe
