#include "actors/triggers/cron_trigger.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "actors/forge_retry_delay.hpp"
#include "actors/runs/new_run.hpp"
#include "actors/triggers/cron_times.hpp"
#include "messages/actors/watcher.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// Timers see neither a jump of the clock nor a suspended machine, so no wait is longer than this.
constexpr Duration longest_wait = 30s;

// A tick that is later than this was missed, and is not merely late.
constexpr Duration lateness_limit = 2min;

// A forge may take long over many repositories.
constexpr Duration survey_deadline = 10min;

Origin origin_of(const Trigger& trigger, Instant tick) {
  return {Source::cron, trigger.id, std::get<CronRule>(trigger.on).pattern.text, tick};
}

std::string key_of(const Trigger& trigger, Instant tick) {
  return trigger.id + '@' + format_instant(tick);
}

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
      // A tick that waits for the forge is kept, unless its rule is gone or has a new schedule.
      std::erase_if(hosted_ticks_, [this](const auto& entry) {
        const auto& [rule, due] = entry;
        return !due.is_under_way &&
               (!seen_until_.contains(rule) || seen_until_.at(rule) >= due.tick);
      });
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
  auto wake_at = now + longest_wait;
  detail_ = "no rules";
  for (const auto& trigger : config_->triggers) {
    const auto* rule = std::get_if<CronRule>(&trigger.on);
    if (rule == nullptr) {
      continue;
    }
    const auto tick = latest_tick(*rule, std::exchange(seen_until_.at(trigger.id), now), now);
    if (tick && (rule->catch_up || *tick >= missed_before)) {
      fire(trigger, *tick);
    }
    if (const auto due = hosted_ticks_.find(trigger.id);
        trigger.repositories && due != hosted_ticks_.end() && !due->second.is_under_way) {
      if (due->second.retry_at <= now) {
        survey(trigger, due->second);
      } else {
        wake_at = std::min(wake_at, due->second.retry_at);
      }
    }
    if (const auto next = next_tick(*rule, now); next && *next < soonest) {
      soonest = *next;
      detail_ = fmt::format("next: {} at {}", trigger.id, format_instant(soonest));
    }
  }
  if (!seen_until_.empty()) {
    wake_after(std::min(soonest, wake_at) - now);
  }
}

void CronTrigger::fire(const Trigger& trigger, Instant tick) {
  if (trigger.repositories) {
    auto& due = hosted_ticks_[trigger.id];  // A later tick stands in for one that still waits.
    due.tick = due.retry_at = tick;
    return;
  }
  auto run = new_run(trigger.run, origin_of(trigger, tick), key_of(trigger, tick), *config_);
  ask_store(FireTick{trigger.id, tick, std::move(run), adopting_since()},
            [this](const Result<Done>& stored) {
              if (!stored) {
                start_over(stored.error());
              }
            });
}

void CronTrigger::survey(const Trigger& trigger, HostedTick& due) {
  due.is_under_way = true;
  const auto& [each, patterns] = *trigger.repositories;
  const HostedRequest wanted{trigger.run, each, origin_of(trigger, due.tick),
                             key_of(trigger, due.tick)};
  ask(
      this, node_context().registry.find<ForgeWatcherActor>(each.forge.text),
      SurveyRepositories{patterns, trigger.id},
      [this, wanted, tick = due.tick, config = config_](Result<RepositorySurvey> found) {
        // After a reload the rule may differ or be gone, so the tick starts anew.
        if (found && config == node_context().config.get()) {
          start_runs(tick, plan_tick(wanted, std::move(*found), *config));
        } else {
          postpone(*wanted.origin.trigger, "", std::nullopt);
        }
      },
      survey_deadline);
}

// The cursor moves only once every repository has been dealt with. Until then, the runs' keys keep
// a repeated tick from doubling those that it has started.
void CronTrigger::start_runs(Instant tick, RuleTick planned) {
  const auto rule = planned.start.rule;
  planned.start.node_started_at = adopting_since();
  std::string trouble;
  if (planned.postponed.empty()) {
    planned.start.tick = tick;
  } else {
    trouble = planned.postponed.front().repository + ": " + planned.postponed.front().message;
  }
  ask_store(std::move(planned.start), [this, rule, tick, trouble, asked = planned.retry_after](
                                          const Result<StartedRuns>& stored) {
    if (!stored || !trouble.empty()) {
      postpone(rule, trouble, asked);
      return;
    }
    if (auto& due = hosted_ticks_.at(rule); due.tick == tick) {
      hosted_ticks_.erase(rule);
    } else {
      due = {.tick = due.tick};
      wake_after(Duration());
    }
  });
}

void CronTrigger::postpone(const std::string& rule, const std::string& cause,
                           std::optional<Duration> asked) {
  auto& due = hosted_ticks_.at(rule);
  if (due.failures == 0 && !cause.empty()) {
    spdlog::warn("the tick of {} has to wait for {}", rule, cause);
  }
  due.retry_at = node_context().now() + forge_retry_delay(due.failures++, asked);
  due.is_under_way = false;
  wake_after(Duration());
}

std::optional<Instant> CronTrigger::adopting_since() const {
  const auto started_at = node_context().started_at;
  const bool is_adopting = std::chrono::abs(node_context().now() - started_at) < lateness_limit;
  return is_adopting ? std::optional(started_at) : std::nullopt;
}

// The store's cursor has not moved, so the tick is found again.
void CronTrigger::start_over(const Failure& failure) {
  config_.reset();
  detail_ = failure.message;
  wake_after(delay_after(failure));
}

}  // namespace troupe
