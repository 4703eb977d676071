// The queue, as the dispatcher reads it and claims from it.

#include "actors/runs/queue.hpp"

#include "actors/store/candidates.hpp"
#include "actors/store/families.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/state/checkout_folder.hpp"
#include "drivers/store/queue.hpp"
#include "drivers/store/runs.hpp"

namespace troupe {
namespace {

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
