#include "drivers/store/nodes.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "drivers/store/queries.hpp"
#include "drivers/store/queue_heads.hpp"
#include "drivers/store/reads.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

constexpr std::string_view members_statement = R"(
SELECT name, labels, host, port, slots, rules, lease_until - now_ms(), draining, paused,
  (SELECT COUNT(*) FROM runs WHERE state = $1 AND home_node = name),
  EXISTS (SELECT 1 FROM runs WHERE change_intent IS NOT NULL AND home_node = name)
  OR EXISTS (SELECT 1 FROM families JOIN runs ON id = families.root_id
             WHERE is_open = 1 AND home_node = name)
  OR EXISTS (SELECT 1 FROM execs WHERE ended_at IS NULL AND node = name)
FROM nodes, node_state WHERE identity NOT IN (SELECT identity FROM removed_nodes) ORDER BY name)";

// A gap of more than half a lease between two renewals ends a node's steady time.
constexpr std::string_view write_lease = R"(
INSERT INTO nodes VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, now_ms(), now_ms() + $9, 0, 0, $10)
ON CONFLICT (name) DO UPDATE SET identity = $2, boot_id = $3, labels = $4, host = $5, port = $6,
  slots = $7, rules = $8, lease_ms = $9, lost = 0, lease_until = excluded.lease_until,
  certificate = $10,
  steady_since = CASE WHEN nodes.lease_until - now_ms() < $9 / 2 THEN now_ms()
                      ELSE nodes.steady_since END)";

Member member_in(const sql::Row& row) {
  Member member;
  auto& facts = member.facts;
  std::string labels;
  std::optional<std::string> host;
  std::optional<std::uint16_t> port;
  std::int64_t lease_left = 0;
  bool draining = false;
  bool paused = false;
  bool has_work = false;
  row.read(facts.name, labels, host, port, facts.slots, facts.rules, lease_left, draining, paused,
           member.running, has_work);
  for (const auto label : reading::split(labels, ' ')) {
    if (!label.empty()) {
      facts.labels.emplace_back(label);
    }
  }
  if (host && port) {
    facts.address = {*host, *port};
  }
  member.lease_left = Duration(std::max<std::int64_t>(lease_left, 0));
  if (lease_left < 0) {
    member.state = NodeState::lost;
  } else if (draining) {
    member.state = has_work || member.running > 0 ? NodeState::draining : NodeState::drained;
  } else if (paused) {
    member.state = NodeState::paused;
  }
  return member;
}

void compare_rules(std::vector<Member>& all) {
  std::vector<std::int64_t> live;
  for (const auto& member : all) {
    if (member.state != NodeState::lost) {
      live.push_back(member.facts.rules);
    }
  }
  for (auto& member : all) {
    member.rules_differ = member.state != NodeState::lost &&
                          2 * std::ranges::count(live, member.facts.rules) <= std::ssize(live);
  }
}

}  // namespace

Result<std::vector<Member>> perform(Transaction& tx, const ListNodes& /*request*/) {
  std::vector<Member> all;
  std::ranges::transform(tx.db.run(members_statement, RunState::running), std::back_inserter(all),
                         member_in);
  compare_rules(all);
  return all;
}

Result<std::vector<std::string>> perform(Transaction& tx, const ListRevoked& /*request*/) {
  return all_values<std::string>(tx,
                                 "SELECT certificate FROM removed_nodes WHERE certificate <> ''");
}

std::vector<NodeLease> load_leases(Transaction& tx, const std::string& identity) {
  std::vector<NodeLease> leases;
  for (const auto& row : tx.db.run("SELECT name, identity, labels, lost, lease_ms, "
                                   "lease_until - now_ms(), now_ms() - steady_since FROM nodes "
                                   "WHERE name = $1 OR identity = $2 OR lease_until < now_ms()",
                                   tx.node, identity)) {
    auto& lease = leases.emplace_back();
    row.read(lease.name, lease.identity, lease.labels, lease.lost, lease.length, lease.left,
             lease.steady_for);
  }
  return leases;
}

LostNodes load_lost_nodes(Transaction& tx) {
  if (tx.node.empty()) {
    return {};
  }
  const auto lost = all_values<std::string>(tx, "SELECT name FROM nodes WHERE lost = 1");
  return {lost.begin(), lost.end()};
}

std::vector<std::string> load_node_names(Transaction& tx) {
  return all_values<std::string>(tx, "SELECT name FROM nodes");
}

std::optional<std::string> load_boot_id(Transaction& tx, const std::string& node) {
  return first_value<std::string>(tx, "SELECT boot_id FROM nodes WHERE name = $1", node);
}

std::optional<std::string> why_shut_out(Transaction& tx, const std::string& identity) {
  return first_value<std::string>(
      tx,
      "SELECT 'another node has taken the name ' || name FROM nodes WHERE name = $1 AND identity "
      "<> $2 "
      "UNION ALL SELECT 'this node has been removed from its cluster' FROM removed_nodes "
      "WHERE identity = $2",
      tx.node, identity);
}

bool was_removed(Transaction& tx, const std::string& identity, const std::string& certificate) {
  return any_row(
      tx, "SELECT 1 FROM removed_nodes WHERE identity = $1 OR (certificate = $2 AND $2 <> '')",
      identity, certificate);
}

std::vector<std::string> load_removed_nodes(Transaction& tx) {
  return all_values<std::string>(
      tx, "SELECT name FROM nodes WHERE identity IN (SELECT identity FROM removed_nodes)");
}

std::vector<std::string> nodes_with_certificate_of(Transaction& tx, const std::string& node) {
  return all_values<std::string>(
      tx,
      "SELECT name FROM nodes WHERE name <> $1 AND lease_until > now_ms() AND certificate <> '' "
      "AND certificate = (SELECT certificate FROM nodes WHERE name = $1)",
      node);
}

// The row stays as that of a lost node, since old runs name it as their home.
void save_as_removed(Transaction& tx, const std::string& node) {
  tx.db.run("INSERT INTO removed_nodes SELECT identity, certificate FROM nodes WHERE name = $1",
            node);
  tx.db.run("UPDATE nodes SET lost = 1, draining = 0, lease_until = 0 WHERE name = $1", node);
  tx.db.run("DELETE FROM placements WHERE node = $1", node);
  tx.db.run("DELETE FROM stale_folders WHERE node = $1", node);
}

bool is_placement_known(Transaction& tx, const std::string& placement) {
  return any_row(tx, "SELECT 1 FROM placements WHERE placement = $1 LIMIT 1", placement);
}

std::string stored_labels(const NodeDescription& facts) {
  return fmt::to_string(fmt::join(facts.labels, " "));
}

void save_lease(Transaction& tx, const RenewLease& renewal) {
  const auto& facts = renewal.facts;
  const auto& address = facts.address;
  tx.db.run_without_turn(write_lease, tx.node, renewal.identity, renewal.boot_id,
                         stored_labels(facts),
                         address ? std::optional(address->host) : std::nullopt,
                         address ? std::optional(address->port) : std::nullopt, facts.slots,
                         facts.rules, renewal.lease.count(), renewal.certificate);
}

void save_placements(Transaction& tx, const NodeDescription& facts) {
  tx.db.run("DELETE FROM placements WHERE node = $1", tx.node);
  auto placements = facts.labels;
  placements.insert(placements.end(), {"", tx.node});
  for (const auto& placement : placements) {
    tx.db.run("INSERT INTO placements VALUES ($1, $2) ON CONFLICT DO NOTHING", tx.node, placement);
  }
}

void save_as_lost(Transaction& tx, const std::string& node) {
  tx.db.run("UPDATE nodes SET lost = 1 WHERE name = $1", node);
}

bool save_draining(Transaction& tx, const std::string& node, bool draining) {
  return any_row(tx, "UPDATE nodes SET draining = $2 WHERE name = $1 RETURNING 1", node, draining);
}

void rename_node(Transaction& tx, const std::string& old_name) {
  for (const auto& [table, column] :
       {std::pair("runs", "home_node"), std::pair("publications", "publishing_node"),
        std::pair("attempts", "node"), std::pair("deliveries", "node"), std::pair("execs", "node"),
        std::pair("notifications", "node"), std::pair("stale_folders", "node")}) {
    tx.db.run(fmt::format("UPDATE {0} SET {1} = $2 WHERE {1} = $1", table, column), old_name,
              tx.node);
  }
  tx.db.run("UPDATE runs SET placement = $2 WHERE placement = $1 AND placement <> ''", old_name,
            tx.node);
  tx.db.run("DELETE FROM placements WHERE node = $1", old_name);
  tx.db.run("DELETE FROM nodes WHERE name = $1", old_name);
  rebuild_queue_heads(tx.db);
}

void move_duties_from(Transaction& tx, const std::string& node) {
  tx.db.run("UPDATE deliveries SET node = $2 WHERE node = $1 AND decision = " +
                literal(DeliveryDecision::pending),
            node, tx.node);
  tx.db.run("UPDATE notifications SET node = $2 WHERE node = $1", node, tx.node);
  tx.db.run("UPDATE publications SET publishing_node = $2 WHERE publishing_node = $1", node,
            tx.node);
}

void erase_boot_ids(Transaction& tx) {
  tx.db.run(
      "UPDATE attempts SET boot_id = '' "
      "WHERE node = $1 AND (ended_at IS NULL OR loss_state IS NOT NULL)",
      tx.node);
}

std::vector<RunId> families_with_work_here(Transaction& tx) {
  return all_values<RunId>(tx, R"(
SELECT id FROM families JOIN runs ON id = families.root_id WHERE is_open = 1 AND home_node = $1
UNION SELECT root_id FROM runs WHERE change_intent IS NOT NULL AND home_node = $1
UNION SELECT root_id FROM attempts JOIN runs ON id = run_id
WHERE loss_state IS NOT NULL AND node = $1)",
                           tx.node);
}

// A placement that another node has as a label is not that node's alone.
std::vector<RunId> families_waiting_for(Transaction& tx, const std::string& node) {
  return all_values<RunId>(tx, R"(
SELECT id FROM families JOIN runs ON id = families.root_id WHERE is_open = 1 AND home_node = $1
UNION SELECT root_id FROM runs WHERE change_intent IS NOT NULL AND home_node = $1
UNION SELECT root_id FROM runs WHERE state IN ('running', 'manual_required') AND home_node = $1
UNION SELECT id FROM runs WHERE state IN ('queued', 'held') AND parent_id IS NULL
AND home_node <> '' AND placement = $1 AND NOT EXISTS (SELECT 1 FROM placements WHERE placement = $1))",
                           node);
}

std::vector<std::string> lost_nodes_with_deliveries(Transaction& tx) {
  return all_values<std::string>(tx,
                                 "SELECT name FROM nodes WHERE lost = 1 AND EXISTS (SELECT 1 FROM "
                                 "deliveries WHERE node = name AND decision = 'pending')");
}

std::vector<RunId> families_with_stranded_changes(Transaction& tx) {
  return all_values<RunId>(tx,
                           "SELECT DISTINCT root_id FROM runs JOIN nodes ON name = home_node "
                           "WHERE change_intent IS NOT NULL AND lost = 1");
}

}  // namespace troupe
