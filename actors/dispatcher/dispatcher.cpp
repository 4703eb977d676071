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
  const auto config = node_context().config.get();
  const auto now = node_context().now();
  ask_store(ReadQueue{config->concurrency, window_starts(config->budgets, config->timezone, now),
                      node_context().on_demand},
            [this, config, now](const Result<QueueView>& queue) {
              queue ? choose(*queue, *config, now) : fail_round(queue.error());
            });
}

void Dispatcher::choose(const QueueView& queue, const Config& config, Instant now) {
  const auto& node = node_context();
  const int slots = config.concurrency;
  auto admission = admit(queue, slots, config.budgets, now);
  if (admission.awaits_budget) {
    admission.look_again = std::min(admission.look_again.value_or(Instant::max()),
                                    next_midnight(config.timezone, now));
  }
  const auto running = std::min(queue.running + std::ssize(admission.runs), std::ptrdiff_t{slots});
  detail_ = fmt::format("{} of {} slots in use{}", running, slots, queue.paused ? ", paused" : "");
  if (admission.look_again) {
    wake_after(std::min(*admission.look_again - now, longest_wait));
  }
  if (admission.runs.empty() && admission.holds.empty()) {
    end_round();
    return;
  }
  ask_store(ClaimRuns{std::move(admission.runs), slots, node.name, node.boot_id,
                      std::move(admission.holds)},
            [this](const Result<Done>& claim) { claim ? end_round() : fail_round(claim.error()); });
}

void Dispatcher::end_round() {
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
