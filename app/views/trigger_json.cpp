#include "app/views/trigger_json.hpp"

#include <fmt/format.h>

#include "actors/triggers/cron_times.hpp"
#include "drivers/json.hpp"

namespace troupe {
namespace {

struct Condition {
  const char* type;
  std::string text;
};

Condition condition(const CronRule& rule) {
  const auto zone = rule.zone.name();  // The machine's own is named by its file.
  return {"cron",
          fmt::format("{} ({})", rule.pattern.text, zone.starts_with('/') ? "local" : zone)};
}

Condition condition(const LabelRule& rule) {
  std::vector<std::string> parts;
  for (const auto& [key, labels] :
       {std::pair("any", &rule.any), std::pair("all", &rule.all), std::pair("none", &rule.none)}) {
    if (!labels->empty()) {
      parts.push_back(fmt::format("{} of {}", key, fmt::join(*labels, ", ")));
    }
  }
  return {"label", fmt::to_string(fmt::join(parts, "; "))};
}

Condition condition(const CommentRule& rule) { return {"comment", rule.phrase}; }

Condition condition(const PullRequestRule& rule) {
  auto text = fmt::to_string(fmt::join(rule.actions, ", "));
  for (const auto& part :
       {condition(rule.labels).text, fmt::to_string(fmt::join(rule.review_states, ", "))}) {
    text += part.empty() ? "" : "; " + part;
  }
  return {"pull_request", text};
}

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
          {"kind", trigger.forge ? name_of(trigger.forge->forge) : "local"},
          {"when", when},
          {"driver", run.driver},
          {"runs", run.command ? run.command->prompt() : run.flow.value_or("")},
          {"flow", run.flow},
          {"command", run.command ? View(run.command->text()) : View()},
          {"next", next ? View(zoned(*next, cron->zone)) : View()}};
}

}  // namespace troupe
