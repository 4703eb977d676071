// The queue, as the dispatcher reads it and claims from it.

#include "actors/runs/queue.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "actors/store/families.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/state/checkout_folder.hpp"
#include "drivers/store/queue.hpp"
#include "drivers/store/runs.hpp"
#include "drivers/store/spending.hpp"

namespace troupe {
namespace {

// A run whose folder is not on this machine is left to the other nodes. One that only this node can
// take is let through, to be refused.
bool is_for_another_node(const QueuedRun& run, const std::string& node) {
  std::error_code missing;
  return !node.empty() && run.placement != node && run.workspace.is_absolute() &&
         !std::filesystem::is_directory(run.workspace, missing);
}

QueueView load_queue(Transaction& tx, const ClaimRuns& request) {
  auto view = load_occupancy(tx);
  view.candidates = runs::in_queue_order(load_next_members(tx, request.on_demand_only));
  auto roots = load_waiting_roots(tx, request.on_demand_only, request.slots - view.running);
  std::erase_if(roots, [&](const QueuedRun& run) { return is_for_another_node(run, tx.node); });
  std::ranges::move(runs::in_queue_order(std::move(roots)), std::back_inserter(view.candidates));
  const bool is_charged = std::ranges::any_of(view.candidates, [](const Candidate& run) {
    return run.charge.starts > 0 || run.charge.usd > 0;
  });
  for (const auto& [window, start] : request.window_starts) {
    view.charged[window] = is_charged ? charged_since(tx, start) : BudgetCharge{};
  }
  return view;
}

// The checkout is made on the node that claims the run. A spec that cannot be read is left for the
// worker session to report.
void place_checkout(Transaction& tx, const RunId& root, const std::filesystem::path& state) {
  if (auto spec = load_spec(tx, root)) {
    spec->folder = CheckoutFolder(state, root).work();
    save_spec(tx, root, *spec);
  }
}

void claim_run(Transaction& tx, const RunId& run, const ClaimRuns& request) {
  bool checks_out = false;
  update_family(tx, run, [&](auto& update) {
    runs::claim(update, run, request.node, request.boot_id);
    checks_out = is_hosted_root(update.run(run));
  });
  if (checks_out) {
    place_checkout(tx, run, request.state);
  }
}

}  // namespace

Result<RunCounts> perform(Transaction& tx, const SetPaused& request) {
  if (save_paused(tx, request.paused)) {
    tx.journal({.kind = request.paused ? EventKind::paused : EventKind::resumed});
  }
  return perform(tx, CountRuns{request.day_start});
}

Result<Claimed> perform(Transaction& tx, const ClaimRuns& request) {
  const auto queue = load_queue(tx, request);
  Claimed claimed{request.choose(queue), queue.running, queue.paused};
  for (const auto& hold : claimed.admission.holds) {
    update_family(tx, hold.run, [&](auto& update) { runs::hold(update, hold); });
  }
  for (const auto& run : claimed.admission.runs) {
    claim_run(tx, run, request);
  }
  for (const auto& run : claimed.admission.released) {  // A run that has just started stays so.
    update_family(tx, run, [&](auto& update) { runs::release(update, run); });
  }
  return claimed;
}

}  // namespace troupe
