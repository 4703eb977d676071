#include "actors/triggers/cron_trigger.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/runs/new_run.hpp"
#include "actors/triggers/cron_times.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// Timers see neither a jump of the clock nor a suspended machine, so no wait is longer than this.
constexpr Duration longest_wait = 30s;

// A tick that is later than this was missed, and is not merely late.
constexpr Duration lateness_limit = 2min;

}  // namespace

CronTriggerActor::behavior_type CronTrigger::make_behavior() {
  subscribe_to_reloads();
  sync();
  return {
      [this](Reconfigured) { sync(); },
      [this](Wake wake) { on_wake(wake); },
      [this](GetStatus) { return status(detail_); },
  };
}

void CronTrigger::sync() {
  if (node_context().on_demand) {
    detail_ = "off";
    return;
  }
  auto config = node_context().config.get();
  SyncSchedules request;
  for (const auto& trigger : config->triggers) {
    if (const auto* rule = std::get_if<CronRule>(&trigger.on)) {
      request.schedules[trigger.id] = rule->pattern.text + ' ' + rule->zone.name();
    }
  }
  config_.reset();
  ask_store(std::move(request), [this, config](Result<SyncSchedules::Reply> cursors) {
    if (!cursors) {
      start_over(cursors.error());
    } else if (config == node_context().config.get()) {  // Otherwise another sync follows.
      config_ = config;
      seen_until_ = std::move(*cursors);
      fire_due_ticks();
    }
  });
}

void CronTrigger::on_wake(Wake wake) {
  if (is_due(wake)) {
    config_ ? fire_due_ticks() : sync();
  }
}

void CronTrigger::fire_due_ticks() {
  const auto now = node_context().now();
  const auto missed_before = std::max(node_context().started_at, now - lateness_limit);
  auto soonest = Instant::max();
  detail_ = "no rules";
  for (const auto& trigger : config_->triggers) {
    const auto* rule = std::get_if<CronRule>(&trigger.on);
    if (rule == nullptr) {
      continue;
    }
    const auto tick = latest_tick(*rule, std::exchange(seen_until_.at(trigger.id), now), now);
    if (tick && (rule->catch_up || *tick >= missed_before)) {
      fire(trigger, *rule, *tick);
    }
    if (const auto next = next_tick(*rule, now); next && *next < soonest) {
      soonest = *next;
      detail_ = fmt::format("next: {} at {}", trigger.id, format_instant(soonest));
    }
  }
  if (!seen_until_.empty()) {
    wake_after(std::min(soonest, now + longest_wait) - now);
  }
}

void CronTrigger::fire(const Trigger& trigger, const CronRule& rule, Instant tick) {
  auto run = new_run(trigger.run, {Source::cron, trigger.id, rule.pattern.text, tick},
                     trigger.id + '@' + format_instant(tick), *config_);
  const auto started_at = node_context().started_at;
  const bool adopting = std::chrono::abs(node_context().now() - started_at) < lateness_limit;
  ask_store(FireTick{trigger.id, tick, std::move(run),
                     adopting ? std::optional(started_at) : std::nullopt},
            [this](const Result<Done>& stored) {
              if (!stored) {
                start_over(stored.error());
              }
            });
}

// The store's cursor has not moved, so the tick is found again.
void CronTrigger::start_over(const Failure& failure) {
  config_.reset();
  detail_ = failure.message;
  wake_after(delay_after(failure));
}

}  // namespace troupe
