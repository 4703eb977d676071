#include "actors/dispatcher/dispatcher.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/dispatcher/budget_windows.hpp"
#include "actors/dispatcher/claiming.hpp"

namespace troupe {
namespace {

// Timers do not follow the wall clock, so a long wait is made of short ones.
constexpr Duration longest_wait = std::chrono::seconds(30);

}  // namespace

DispatcherActor::behavior_type Dispatcher::make_behavior() {
  subscribe_to_every_commit();
  subscribe_to_reloads();
  dispatch();
  return {
      [this](const Committed& committed) { on_committed(committed); },
      [this](Reconfigured) { dispatch(); },
      [this](Wake wake) { on_wake(wake); },
      [this](GetStatus) { return status(detail_); },
  };
}

void Dispatcher::on_committed(const Committed& committed) {
  if (!committed.claimed) {
    // A set-up or a worker ends a checkout. A round that is under way may yet find a run that
    // waits.
    const bool may_end_a_wait =
        (awaits_checkout_ || in_round_) &&
        std::ranges::any_of(committed.events, [](const Event& event) {
          return event.kind == EventKind::started || event.kind == EventKind::setup;
        });
    if (may_end_a_wait || may_let_a_run_start(committed.events)) {
      dispatch();
    }
    return;
  }
  note(*committed.claimed);
  outdated_ = in_round_;  // That round's answer may be older than this claim.
  if (std::ranges::count(committed.events, EventKind::held, &Event::kind) > 0) {
    dispatch();  // A run that was held has made way for those behind it.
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
  // A store that has restarted has no standing claim. Its first commit without one leads here.
  send(node_context().store.get(), standing_claim(node_context()));
  ask_store(next_claim(node_context()), [this](const Result<Claimed>& claimed) {
    claimed ? end_round(*claimed) : fail_round(claimed.error());
  });
}

void Dispatcher::end_round(const Claimed& claimed) {
  note(claimed);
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

void Dispatcher::note(const Claimed& claimed) {
  const auto& [admission, running, paused] = claimed;
  const auto config = node_context().config.get();
  const auto now = node_context().now();
  awaits_checkout_ = admission.awaits_checkout;
  auto look_again = admission.look_again;
  if (admission.awaits_budget) {
    look_again =
        std::min(look_again.value_or(Instant::max()), next_midnight(config->timezone, now));
  }
  if (look_again) {
    wake_after(std::clamp(*look_again - now, Duration(0), longest_wait));
  }
  const std::ptrdiff_t slots = config->concurrency;
  detail_ =
      fmt::format("{} of {} slots in use{}", std::min(running + std::ssize(admission.runs), slots),
                  slots, paused ? ", paused" : "");
}

}  // namespace troupe
