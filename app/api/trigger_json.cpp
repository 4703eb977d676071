#include "app/api/trigger_json.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/triggers/cron_times.hpp"
#include "app/api/shape.hpp"
#include "config/triggers/kind.hpp"

namespace troupe {
namespace {

struct Condition {
  std::string_view type;
  std::string text;
};

Condition condition(const CronRule& rule) {
  const auto zone = rule.zone.name();  // The machine's own zone is named by its file.
  return {"cron",
          fmt::format("{} ({})", rule.pattern.text, zone.starts_with('/') ? "local" : zone)};
}

Condition condition(const EventRule& rule) { return {rule.kind->name, rule.filter->text()}; }

Condition condition(const WebhookRule& rule) {
  return {"webhook", rule.key ? "once for each " + *rule.key : "each post"};
}

constexpr auto pause_shape = [](auto& json, auto& pause) {
  json("repository", pause.repository);
  json("cause", pause.cause);
  json("since", pause.since);
};

constexpr auto rule_shape = [](auto& json, auto& trigger) {
  json("id", trigger.id);
  json("type", trigger.type);
  json("kind", trigger.kind);
  json("when", trigger.when);
  json("driver", trigger.driver);
  json("runs", trigger.runs);
  json("flow", trigger.flow);
  json("command", trigger.command);
  json("next", trigger.next);
  json("repositories", trigger.repositories);
  json("paused", trigger.paused, pause_shape);
};

constexpr auto last_run_shape = [](auto& json, auto& run) {
  json("id", run.id);
  json("state", run.state);
  json("reason", run.reason);
  json("createdAt", run.created_at);
};

constexpr auto trigger_shape = [](auto& json, auto& trigger) {
  rule_shape(json, trigger);
  json("work", trigger.work);
  json("lastRun", trigger.last_run, last_run_shape);
};

}  // namespace

TriggerSummary trigger_summary(const Trigger& trigger, const std::vector<RulePause>& pauses) {
  const auto [type, when] =
      std::visit([](const auto& rule) { return condition(rule); }, trigger.on);
  const auto& run = trigger.run;
  const auto* cron = std::get_if<CronRule>(&trigger.on);
  const auto next = cron != nullptr ? next_tick(*cron, wall_time()) : std::nullopt;
  const auto runs = run.command ? run.command->prompt() : run.flow.value_or("");
  TriggerSummary summary{.id = trigger.id,
                         .type = std::string(type),
                         .kind = trigger.forge_name().value_or(ForgeName{"local"}).text,
                         .when = when,
                         .driver = run.driver,
                         .runs = runs,
                         .flow = run.flow,
                         .command = run.command ? std::optional(run.command->text()) : std::nullopt,
                         .next = next ? std::optional(zoned(*next, cron->zone)) : std::nullopt,
                         .work = runs.empty() ? run.task.substr(0, run.task.find('\n')) : runs};
  if (trigger.repositories) {
    summary.repositories = trigger.repositories->patterns;
    std::ranges::copy_if(pauses, std::back_inserter(summary.paused),
                         [&](const RulePause& pause) { return pause.rule == trigger.id; });
  }
  return summary;
}

View trigger_view(const TriggerSummary& trigger) { return shapes::write(trigger, rule_shape); }

View triggers_view(const std::vector<TriggerSummary>& triggers) {
  return shapes::write(triggers, trigger_shape);
}

std::vector<TriggerSummary> read_triggers(const View& view) {
  return shapes::read<std::vector<TriggerSummary>>(view, trigger_shape);
}

View resumed_view(const std::vector<RulePause>& lifted) {
  return {{"resumed", shapes::write(lifted, pause_shape)}};
}

std::vector<RulePause> read_resumed(const View& view) {
  return shapes::read<std::vector<RulePause>>(lenient::member(view, "resumed"), pause_shape);
}

}  // namespace troupe
