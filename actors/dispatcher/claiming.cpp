#include "actors/dispatcher/claiming.hpp"

#include <algorithm>

#include "actors/dispatcher/admission.hpp"
#include "actors/dispatcher/budget_windows.hpp"
#include "actors/dispatcher/shortage.hpp"
#include "drivers/posix/stopping.hpp"

namespace troupe {
namespace {

// The machine is asked only when a run would start, so an idle node reads nothing.
Admission admit_with_room(const QueueView& queue, const Config& config, Runtime& runtime,
                          Instant now) {
  auto admission = admit(queue, config.concurrency, config.budgets, now, config.timezone);
  if (admission.runs.empty()) {
    return admission;
  }
  auto shortage = disk_shortage(disk_room(config.state));
  if (shortage) {
    runtime.tidy();  // Removing idle caches may make the room by the next look.
  }
  shortage = shortage ? shortage : memory_shortage(memory_room());
  return shortage ? hold_for_room(std::move(admission), queue, *shortage, now) : admission;
}

}  // namespace

bool may_let_a_run_start(std::span<const Event> events) {
  return std::ranges::any_of(events, [](const Event& event) {
    using enum EventKind;
    return event.kind != claimed && event.kind != started && event.kind != adopted &&
           event.kind != provider_waiting && event.kind != provider_answered &&
           event.kind != delivery_stored;
  });
}

ClaimRuns next_claim(const NodeContext& node) {
  const auto config = node.config.get();
  const auto now = node.now();
  return {.slots = config->concurrency,
          .choose =
              [config, now, runtime = &*node.runtime](const QueueView& queue) {
                // Nobody would start them, and after a reboot they would count as lost.
                return process_is_stopping ? Admission{}
                                           : admit_with_room(queue, *config, *runtime, now);
              },
          .window_starts = window_starts(config->budgets, config->timezone, now),
          .on_demand_only = node.on_demand,
          .node = node.name,
          .boot_id = node.boot_id,
          .state = config->state};
}

StandingClaim standing_claim(const NodeContext& node) {
  return {[&node](std::span<const Event> events) {
    return may_let_a_run_start(events) ? std::optional(next_claim(node)) : std::nullopt;
  }};
}

}  // namespace troupe
