#include "actors/dispatcher/dispatcher.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/dispatcher/admission.hpp"
#include "actors/dispatcher/budget_windows.hpp"

namespace troupe {
namespace {

// Timers do not follow the wall clock, so a long wait is made of short ones.
constexpr Duration longest_wait = std::chrono::seconds(30);

bool may_let_a_run_start(const Event& event) {
  using enum EventKind;
  return event.kind != claimed && event.kind != started && event.kind != adopted;
}

}  // namespace

DispatcherActor::behavior_type Dispatcher::make_behavior() {
  node_context().dispatcher.set(this);
  dispatch();
  return {
      [this](const Committed& committed) { on_committed(committed); },
      [this](Reconfigured) { dispatch(); },
      [this](Wake wake) { on_wake(wake); },
      [this](GetStatus) { return status(detail_); },
  };
}

void Dispatcher::on_committed(const Committed& committed) {
  if (std::ranges::any_of(committed.events, may_let_a_run_start)) {
    dispatch();
  }
}

void Dispatcher::on_wake(Wake wake) {
  if (is_due(wake)) {
    dispatch();
  }
}

void Dispatcher::dispatch() {
  outdated_ = in_round_;
  if (in_round_) {
    return;
  }
  in_round_ = true;
  const auto& node = node_context();
  const auto config = node.config.get();
  const auto now = node.now();
  const auto choose = [config, now](const QueueView& queue) {
    return admit(queue, config->concurrency, config->budgets, now);
  };
  ask_store(
      ClaimRuns{config->concurrency, choose, window_starts(config->budgets, config->timezone, now),
                node.on_demand, node.name, node.boot_id, config->state},
      [this, config, now](const Result<Claimed>& claimed) {
        claimed ? end_round(*claimed, *config, now) : fail_round(claimed.error());
      });
}

void Dispatcher::end_round(const Claimed& claimed, const Config& config, Instant now) {
  const auto& [admission, running, paused] = claimed;
  auto look_again = admission.look_again;
  if (admission.awaits_budget) {
    look_again = std::min(look_again.value_or(Instant::max()), next_midnight(config.timezone, now));
  }
  if (look_again) {
    wake_after(std::min(*look_again - now, longest_wait));
  }
  const std::ptrdiff_t slots = config.concurrency;
  detail_ =
      fmt::format("{} of {} slots in use{}", std::min(running + std::ssize(admission.runs), slots),
                  slots, paused ? ", paused" : "");
  in_round_ = false;
  if (outdated_) {
    dispatch();
  }
}

void Dispatcher::fail_round(const Failure& failure) {
  in_round_ = false;
  detail_ = failure.message;
  wake_after(delay_after(failure));
}

}  // namespace troupe
