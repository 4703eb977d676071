// The leases of a cluster's nodes, and what becomes of a node's work when it is lost or comes back.

#include "drivers/store/nodes.hpp"

#include <fmt/core.h>

#include "actors/runs/leases.hpp"
#include "actors/runs/lost_nodes.hpp"
#include "actors/store/families.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/publications.hpp"
#include "drivers/store/subjects.hpp"

namespace troupe {
namespace {

// This node has its predecessor's name, but none of its folders. Their absence must not pass for
// proof that an attempt never began, or that it changed nothing.
void write_off_files(Transaction& tx) {
  erase_boot_ids(tx);
  lose_execs(tx, tx.node);
  for (const auto& root : families_with_work_here(tx)) {
    update_family(tx, root, runs::write_off);
  }
}

void take_back_work(Transaction& tx) {
  for (const auto& root : families_with_work_here(tx)) {
    const auto publication = load_publication(tx, root);
    const runs::Absence absence{.later_run_began = has_later_run_begun(tx, root),
                                .applied_by_hand = publication && publication->by_hand};
    update_family(tx, root, [&](auto& update) { runs::take_back(update, absence); });
  }
}

// This node takes over all that needs none of the lost node's files. The worker supervisor records
// the lost node's attempts.
void give_up_expired_nodes(Transaction& tx) {
  for (const auto& lost : runs::nodes_to_give_up(load_leases(tx), tx.node)) {
    save_as_lost(tx, lost);
    tx.journal({.kind = EventKind::node_lost, .message = lost});
    move_duties_from(tx, lost);
    lose_execs(tx, lost);
  }
  for (const auto& root : families_with_stranded_changes(tx)) {
    const auto lost_nodes = load_lost_nodes(tx);
    update_family(tx, root, [&](auto& update) { runs::keep_stranded_changes(update, lost_nodes); });
  }
}

}  // namespace

Result<Done> perform(Transaction& tx, const RenewLease& request) {
  const auto renewal =
      runs::plan_renewal(load_leases(tx), tx.node, request.identity, stored_labels(request.facts));
  if (!renewal) {
    return failure_of(renewal);
  }
  if (renewal->replaces_a_node) {
    write_off_files(tx);
  }
  for (const auto& former_name : renewal->former_names) {
    rename_node(tx, former_name);
  }
  save_lease(tx, request);
  if (renewal->updates_placements) {
    save_placements(tx, request.facts);
  }
  if (renewal->joins) {
    tx.journal({.kind = EventKind::node_joined, .message = tx.node});
    take_back_work(tx);
  }
  give_up_expired_nodes(tx);
  return Done{};
}

Result<Done> perform(Transaction& tx, const DrainNode& request) {
  if (!save_draining(tx, request.name, request.draining)) {
    return fail(Fault::not_found,
                fmt::format("no node is called {}; `troupe nodes` lists them", request.name));
  }
  tx.journal({.kind = EventKind::node_draining,
              .message = request.name + (request.draining ? "" : " no longer")});
  return Done{};
}

}  // namespace troupe
