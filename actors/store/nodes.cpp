// The leases of a cluster's nodes, and what becomes of a node's work when it is lost or comes back.

#include "drivers/store/nodes.hpp"

#include <algorithm>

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

// This node takes over all that needs none of the lost node's files.
void take_over_from(Transaction& tx, const std::string& node, const std::string& remark) {
  tx.journal({.kind = EventKind::node_lost, .message = node + remark});
  move_duties_from(tx, node);
  lose_execs(tx, node);
}

std::vector<RunId> end_work_for(Transaction& tx, const std::string& removed) {
  auto roots = families_waiting_for(tx, removed);
  for (const auto& root : roots) {
    update_family(tx, root, [&](auto& update) { runs::end_work_for_removed(update, removed); });
  }
  return roots;
}

// The worker supervisor records the lost nodes' attempts. A retry or a continuation may bring new
// work for a node that was removed long ago.
void give_up_expired_nodes(Transaction& tx, const std::string& identity) {
  for (const auto& lost : runs::nodes_to_give_up(load_leases(tx, identity), tx.node)) {
    save_as_lost(tx, lost);
    take_over_from(tx, lost, "");
  }
  for (const auto& lost : lost_nodes_with_deliveries(tx)) {
    move_duties_from(tx, lost);
  }
  for (const auto& removed : load_removed_nodes(tx)) {
    end_work_for(tx, removed);
  }
  for (const auto& root : families_with_stranded_changes(tx)) {
    const auto lost_nodes = load_lost_nodes(tx);
    update_family(tx, root, [&](auto& update) { runs::keep_stranded_changes(update, lost_nodes); });
  }
}

tl::unexpected<Failure> no_such_node(const std::string& name) {
  return fail(Fault::not_found,
              fmt::format("no node is called {}; `troupe nodes` lists them", name));
}

}  // namespace

Result<Done> perform(Transaction& tx, const RenewLease& request) {
  if (was_removed(tx, request.identity, request.certificate)) {
    return fail(Fault::conflict,
                "this node has been removed from its cluster; to join again, it needs an empty "
                "`state` and a new certificate");
  }
  const auto renewal = runs::plan_renewal(load_leases(tx, request.identity), tx.node,
                                          request.identity, stored_labels(request.facts));
  if (!renewal) {
    return failure_of(renewal);
  }
  if (renewal->replaces_a_node) {
    write_off_files(tx);
  }
  for (const auto& former_name : renewal->former_names) {
    rename_node(tx, former_name);
  }
  if (renewal->updates_placements) {
    save_placements(tx, request.facts);
  }
  if (renewal->joins) {
    tx.journal({.kind = EventKind::node_joined, .message = tx.node});
  }
  save_lease(tx, request);
  if (renewal->joins) {
    take_back_work(tx);
  }
  give_up_expired_nodes(tx, request.identity);
  return Done{};
}

Result<Done> perform(Transaction& tx, const DrainNode& request) {
  if (!save_draining(tx, request.name, request.draining)) {
    return no_such_node(request.name);
  }
  tx.journal({.kind = EventKind::node_draining,
              .message = request.name + (request.draining ? "" : " no longer")});
  return Done{};
}

Result<std::vector<RunId>> perform(Transaction& tx, const RemoveNode& request) {
  const auto& name = request.name;
  const auto members = perform(tx, ListNodes{}).value();
  const auto member =
      std::ranges::find(members, name, [](const Member& one) { return one.facts.name; });
  if (member == members.end()) {
    return no_such_node(name);
  }
  return runs::check_removal(*member, tx.node, nodes_with_certificate_of(tx, name)).map([&](Done) {
    save_as_removed(tx, name);
    take_over_from(tx, name, " has been removed");
    return end_work_for(tx, name);
  });
}

}  // namespace troupe
