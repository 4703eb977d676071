#include <map>
#include <set>

#include <fmt/core.h>

#include "app/api/run_json.hpp"
#include "app/cli/history.hpp"
#include "app/cli/output.hpp"
#include "app/cli/text/run_text.hpp"
#include "app/cli/text/table.hpp"
#include "drivers/json.hpp"

namespace troupe::cli {
namespace {

struct Total {
  std::set<RunId> runs;
  Usage usage;
};

std::optional<std::string> group_of(const UsageEntry& spent, const std::string& by,
                                    const cctz::time_zone& zone) {
  const std::map<std::string, std::optional<std::string>> groups{
      {"day", cctz::format("%Y-%m-%d", spent.at, zone)},
      {"trigger", spent.trigger},
      {"flow", spent.flow},
      {"model", spent.model},
      {"repository", spent.folder}};
  return groups.at(by);
}

Result<std::vector<UsageEntry>> read_spending(const Invocation& call, const cctz::time_zone& zone,
                                              int days) {
  auto history = History::open(call);
  if (!history && history.error().fault == Fault::not_found) {
    return std::vector<UsageEntry>();
  }
  const auto today = cctz::civil_day(cctz::convert(wall_time(), zone));
  return history ? history->store.execute(ListSpending{cctz::convert(today - days + 1, zone)})
                 : failure_of(history);
}

std::vector<std::string> row_of(const std::string& name, const Total& total) {
  const auto& usage = total.usage;
  return {name,
          std::to_string(total.runs.size()),
          std::to_string(usage.turns),
          std::to_string(usage.input_tokens),
          std::to_string(usage.cache_read_tokens + usage.cache_write_tokens),
          std::to_string(usage.output_tokens),
          cost_text(usage)};
}

}  // namespace

Outcome costs(const Invocation& call, const std::string& by, int days) {
  const auto config = call.config();
  const auto spending = config ? read_spending(call, config->timezone, days) : failure_of(config);
  if (!spending) {
    return failure_of(spending);
  }
  std::map<std::optional<std::string>, Total> groups;
  Total all;
  for (const auto& spent : *spending) {
    for (Total* total : {&groups[group_of(spent, by, config->timezone)], &all}) {
      total->runs.insert(spent.run);
      total->usage = total->usage + spent.usage;
    }
  }
  View list = View::array();
  Table table{{"", "RUNS", "TURNS", "INPUT", "CACHED", "OUTPUT", "COST"}};
  for (const auto& [name, total] : groups) {
    list.emplace_back(View{{by, name}, {"runs", total.runs.size()}})
        .update(usage_view(total.usage));
    table.push_back(row_of(name.value_or("(none)"), total));
  }
  if (groups.size() > 1) {
    table.push_back(row_of("total", all));
  }
  return present(call, list, render(table));
}

}  // namespace troupe::cli
