// These handlers take the runs that an agent dispatches, and reviews of existing changes.

#include "app/api/run_json.hpp"
#include "app/node/control/exchange.hpp"

namespace troupe {

void dispatch_run(const Exchange& exchange) {
  auto& node = exchange.node.context();
  const auto config = node.config.get();
  auto run = dispatched_run(exchange.body, *config);
  if (!run) {
    exchange.refuse(run.error());
    return;
  }
  run->on_demand = node.on_demand;
  exchange.relay(
      node.store, DispatchRun{std::move(*run), config->dispatch.per_hour},
      [config](const RunRecord& stored) { return run_view(stored, config->state); }, 201);
}

void submit_review(const Exchange& exchange) {
  auto& node = exchange.node.context();
  const auto config = node.config.get();
  auto run = review_run(exchange.body, *config);
  if (!run) {
    exchange.refuse(run.error());
    return;
  }
  run->on_demand = node.on_demand;
  exchange.relay(
      node.store, SubmitRuns{{std::move(*run)}},
      [config](const auto& stored) { return run_view(stored.front().run, config->state); }, 201);
}

}  // namespace troupe
