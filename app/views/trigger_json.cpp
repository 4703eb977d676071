#include "app/views/trigger_json.hpp"

#include <fmt/format.h>

#include "actors/triggers/cron_times.hpp"
#include "config/triggers/kind.hpp"
#include "drivers/json.hpp"

namespace troupe {
namespace {

struct Condition {
  std::string_view type;
  std::string text;
};

Condition condition(const CronRule& rule) {
  const auto zone = rule.zone.name();  // The machine's own is named by its file.
  return {"cron",
          fmt::format("{} ({})", rule.pattern.text, zone.starts_with('/') ? "local" : zone)};
}

Condition condition(const EventRule& rule) { return {rule.kind->name, rule.filter->text()}; }

}  // namespace

std::string zoned(Instant instant, const cctz::time_zone& zone) {
  return cctz::format("%Y-%m-%dT%H:%M:%S%Ez", instant, zone);
}

View trigger_view(const Trigger& trigger) {
  const auto [type, when] =
      std::visit([](const auto& rule) { return condition(rule); }, trigger.on);
  const auto& run = trigger.run;
  const auto* cron = std::get_if<CronRule>(&trigger.on);
  const auto next = cron != nullptr ? next_tick(*cron, wall_time()) : std::nullopt;
  return {{"id", trigger.id},
          {"type", type},
          {"kind", trigger.forge ? trigger.forge->forge.text : "local"},
          {"when", when},
          {"driver", run.driver},
          {"runs", run.command ? run.command->prompt() : run.flow.value_or("")},
          {"flow", run.flow},
          {"command", run.command ? View(run.command->text()) : View()},
          {"next", next ? View(zoned(*next, cron->zone)) : View()}};
}

}  // namespace troupe
