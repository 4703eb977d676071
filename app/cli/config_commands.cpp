// These commands only read the config.

#include <algorithm>

#include <fmt/format.h>

#include "actors/triggers/cron_times.hpp"
#include "app/api/times.hpp"
#include "app/api/trigger_json.hpp"
#include "app/cli/history.hpp"
#include "app/cli/output.hpp"
#include "app/cli/text/problems_json.hpp"
#include "app/cli/text/table.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/printable.hpp"

namespace troupe::cli {
namespace {

// A time without an offset is in the rule's zone.
Result<Instant> parse_time(const std::string& text, const cctz::time_zone& zone) {
  cctz::time_point<std::chrono::seconds> parsed;
  for (const char* form : {"%Y-%m-%dT%H:%M:%E*S%Ez", "%Y-%m-%dT%H:%M:%E*S", "%Y-%m-%dT%H:%M",
                           "%Y-%m-%d %H:%M:%E*S", "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    if (text.find('-') == 4 && cctz::parse(form, text, zone, &parsed)) {
      return Instant(parsed);
    }
  }
  return fail(Fault::invalid,
              fmt::format("\"{}\" is no time; write it like 2027-03-14T00:00:00-05:00", text));
}

}  // namespace

Outcome validate(const Invocation& call) {
  const auto config = find_project(call.config_file).and_then(load_config);
  if (!config) {
    return present_problems(call, config.error());
  }
  auto view = validity_view({});
  view["notices"] = notices(*config);
  for (const auto& notice : notices(*config)) {
    tell("note: " + notice);
  }
  return present(call, view,
                 config->file ? config->file->string() + " is valid"
                              : "there is no troupe.yaml here, so the defaults apply");
}

namespace {

// The rules can be listed without a store, so a store that cannot be read only gets a remark.
std::vector<RulePause> stored_pauses(const Invocation& call, const Config& config) {
  if (std::ranges::none_of(config.triggers,
                           [](const Trigger& rule) { return rule.repositories.has_value(); })) {
    return {};
  }
  const auto pauses = History::open(call).and_then(
      [](History history) { return history.store.execute(ListRulePauses{}); });
  if (!pauses && pauses.error().fault != Fault::not_found) {
    tell("note: the rules' pauses cannot be read: " + pauses.error().message);
  }
  return pauses.value_or(std::vector<RulePause>());
}

}  // namespace

Outcome list_triggers(const Invocation& call) {
  return call.config().map([&](const Config& config) {
    View list = View::array();
    Table table{{"ID", "TYPE", "KIND", "WHEN", "DRIVER", "RUNS", "NEXT"}};
    const auto pauses = stored_pauses(call, config);
    std::string notes;
    for (const auto& trigger : config.triggers) {
      const auto rule = trigger_summary(trigger, pauses);
      for (const auto& pause : rule.paused) {
        notes += fmt::format(
            "\n{0} is paused on {1}, since {2}; `troupe resume --trigger {0}` lifts that", rule.id,
            printable_line(pause.repository), pause.cause);
      }
      list.push_back(trigger_view(rule));
      table.push_back({rule.id, rule.type, rule.kind, rule.when, rule.driver, rule.runs,
                       rule.next.value_or("")});
    }
    return present(call, list, render(table) + notes);
  });
}

Outcome next_ticks(const Invocation& call, const std::string& id,
                   const std::optional<std::string>& from, int count) {
  const auto config = call.config();
  if (!config) {
    return failure_of(config);
  }
  const auto trigger = std::ranges::find(config->triggers, id, &Trigger::id);
  const auto* rule =
      trigger == config->triggers.end() ? nullptr : std::get_if<CronRule>(&trigger->on);
  if (rule == nullptr) {
    return fail(Fault::not_found,
                fmt::format("no cron rule has the id \"{}\"; `troupe triggers` lists them", id));
  }
  const auto start = from ? parse_time(*from, rule->zone) : wall_time();
  if (!start) {
    return failure_of(start);
  }
  std::vector<std::string> times;
  for (auto tick = next_tick(*rule, *start); tick && std::ssize(times) < count;
       tick = next_tick(*rule, *tick)) {
    times.push_back(zoned(*tick, rule->zone));
  }
  return present(call, times, fmt::to_string(fmt::join(times, "\n")));
}

}  // namespace troupe::cli
