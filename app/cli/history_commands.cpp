#include <utility>

#include "app/api/run_filter.hpp"
#include "app/cli/follow_run.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/text/run_table.hpp"
#include "app/cli/text/run_text.hpp"
#include "app/cli/time_options.hpp"

namespace troupe::cli {

Outcome list_runs(const Invocation& call, Query options) {
  const auto things = matching("runs", options);
  const auto query = with_exact_since(std::move(options));
  const auto filter = query ? run_filter(*query, max_list) : failure_of(query);
  const auto records = filter ? Records::open(call) : failure_of(filter);
  const auto runs = records ? (*records)->runs(*filter) : failure_of(records);
  return runs.map([&](const auto& found) {
    return present_list(call, found.json, runs_text(found.value, terminal_width()), things);
  });
}

Outcome show(const Invocation& call, const std::string& id) {
  return Records::open(call)
      .and_then([&](const auto& records) { return records->details(id); })
      .map([&](const WithJson<RunDetails>& run) {
        return present(call, run.json, history_text(run.value, terminal_width()));
      });
}

Outcome wait(const Invocation& call, const std::string& id) {
  bool polled = false;
  return follow_run(call, id, Until::settled, [&]() -> Result<Done> {
    if (!std::exchange(polled, true) && !running_node(call)) {
      tell("no node is running, so this waits until `troupe node` has started one");
    }
    return Done{};
  });
}

}  // namespace troupe::cli
