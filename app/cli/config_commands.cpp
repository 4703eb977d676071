// These commands read the config, or the rules that a remote node has from its own.

#include <algorithm>

#include <fmt/format.h>

#include "actors/triggers/cron_times.hpp"
#include "app/api/times.hpp"
#include "app/api/trigger_json.hpp"
#include "app/cli/output.hpp"
#include "app/cli/records.hpp"
#include "app/cli/text/problems_json.hpp"
#include "app/cli/text/table.hpp"
#include "app/cli/time_options.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/printable.hpp"

namespace troupe::cli {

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
                              : "there is no troupe.yaml here or above, so the defaults apply");
}

Outcome list_triggers(const Invocation& call) {
  return Records::open(call)
      .and_then([](const auto& records) { return records->rules(); })
      .map([&](const std::vector<TriggerSummary>& rules) {
        View list = View::array();
        Table table{{"ID", "TYPE", "KIND", "WHEN", "DRIVER", "RUNS", "NEXT"}};

        std::string notes;
        for (const auto& rule : rules) {
          for (const auto& pause : rule.paused) {
            notes += fmt::format(
                "\n{0} is paused on {1}, since {2}; `troupe resume --trigger {0}` lifts that",
                rule.id, printable_line(pause.repository), pause.cause);
          }
          list.push_back(trigger_view(rule));
          table.push_back({rule.id, rule.type, rule.kind, rule.when, rule.driver, rule.runs,
                           rule.next.value_or("")});
        }
        return present_list(call, list, render(table) + notes, "rules");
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
