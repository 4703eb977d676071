#include "actors/store/restoring.hpp"

#include <limits>

#include "actors/runs/abandoning.hpp"
#include "actors/store/families.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/backup.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/nodes.hpp"
#include "drivers/store/publications.hpp"

namespace troupe {

void set_aside_silently(Transaction& tx, const RunId& root) {
  update_family(tx, root, runs::set_aside_after_restore);
  if (auto publication = load_publication(tx, root)) {
    publication->due_at.reset();
    publication->shipment.reset();
    save_publication(tx, *publication);
  }
}

bool predates_restore(Transaction& tx, const Delivery& delivery, const ForgeEvent& event) {
  const auto restored_at = load_restore_time(tx);
  return restored_at &&
         std::min(delivery.received_at, event.at.value_or(Instant::max())) < *restored_at;
}

Result<Restored> perform(Transaction& tx, const MarkRestored& /*request*/) {
  Restored restored;
  for (const auto& root : load_unfinished_roots(tx)) {
    set_aside_silently(tx, root);
    restored.roots.push_back(load_run(tx, root));
  }
  lose_execs(tx, "");
  for (const auto& node : load_node_names(tx)) {
    lose_execs(tx, node);
  }
  restored.deliveries =
      perform(tx, ListDeliveries{std::numeric_limits<int>::max(), DeliveryDecision::pending})
          .value();
  const auto tokens = perform(tx, ListTokens{}).value();
  for (const auto& token : tokens) {
    restored.tokens.push_back(token.name);
  }
  restored.backed_up_at = save_as_restored(tx);
  return restored;
}

}  // namespace troupe
