#include "app/api/run_filter.hpp"
#include "app/api/run_json.hpp"
#include "app/cli/follow_run.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/text/run_text.hpp"
#include "drivers/json.hpp"

namespace troupe::cli {

Outcome list_runs(const Invocation& call, const std::string& state, const std::string& limit) {
  const auto filter = run_filter({{"state", state}, {"limit", limit}});
  if (!filter) {
    return failure_of(filter);
  }
  auto history = History::open(call);
  if (!history && history.error().fault == Fault::not_found) {
    return present(call, View::array(), runs_text({}));
  }
  if (!history) {
    return failure_of(history);
  }
  return history->store.execute(*filter).map([&](const std::vector<RunRecord>& runs) {
    return present(call, runs_view(runs, history->state), runs_text(runs));
  });
}

Outcome show(const Invocation& call, const std::string& id) {
  return History::open(call).and_then([&](History history) {
    return history.find(id).map([&](const RunHistory& run) {
      const auto report = history.report_of(run.run);
      return present(call, history_view(run, history.state, report),
                     history_text(run, history.state, report));
    });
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
