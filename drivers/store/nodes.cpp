// The members of a cluster and their leases, which go by the database's clock.

#include <algorithm>

#include <fmt/format.h>

#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

constexpr std::string_view members_statement = R"(
SELECT name, labels, host, port, slots, rules, lease_until - now_ms(), draining, paused,
  (SELECT COUNT(*) FROM runs WHERE state = 'running' AND home_node = name),
  EXISTS (SELECT 1 FROM runs WHERE change_intent IS NOT NULL AND home_node = name)
  OR EXISTS (SELECT 1 FROM families JOIN runs ON id = families.root_id
             WHERE is_open = 1 AND home_node = name)
  OR EXISTS (SELECT 1 FROM execs WHERE ended_at IS NULL AND node = name)
FROM nodes, node_state ORDER BY name)";

// A gap of more than half a lease between two renewals ends a node's steady time.
constexpr std::string_view renewal = R"(
INSERT INTO nodes VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, now_ms(), now_ms() + $9)
ON CONFLICT (name) DO UPDATE SET identity = $2, boot_id = $3, labels = $4, host = $5, port = $6,
  slots = $7, rules = $8, lease_ms = $9, lost = 0, lease_until = excluded.lease_until,
  steady_since = CASE WHEN nodes.lease_until - now_ms() < $9 / 2 THEN now_ms()
                      ELSE nodes.steady_since END)";

// After an outage of the database every lease is over. So a node gives another up only once it
// has itself been steady for the length of that one's lease.
constexpr std::string_view giving_up = R"(
UPDATE nodes SET lost = 1 WHERE lost = 0 AND lease_until < now_ms()
AND (SELECT steady_since FROM nodes WHERE name = $1) + lease_ms <= now_ms() RETURNING name)";

struct Standing {
  std::string identity;
  std::string labels;
  bool lost = false;
  std::int64_t lease_left = 0;
};

void note_placements(Transaction& tx, const NodeFacts& facts) {
  tx.db.run("DELETE FROM placements WHERE node = $1", tx.node);
  auto placements = facts.labels;
  placements.insert(placements.end(), {"", tx.node});
  for (const auto& placement : placements) {
    tx.db.run("INSERT INTO placements VALUES ($1, $2) ON CONFLICT DO NOTHING", tx.node, placement);
  }
}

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

// Work goes with the state folder, whatever its node is called.
void follow_renaming(Transaction& tx, const std::string& identity) {
  for (const auto& row :
       tx.db.run("SELECT name, lease_until > now_ms() FROM nodes WHERE identity = $1", identity)) {
    std::string old_name;
    bool is_live = false;
    row.read(old_name, is_live);
    if (is_live) {
      throw sql::Error(
          Fault::conflict,
          fmt::format("this state folder is that of {}, whose lease is not over; wait for "
                      "that, or give this node an empty `state` if the folder is a copy",
                      old_name));
    }
    rename_node(tx, old_name);
  }
}

}  // namespace

// A node that was replaced while it was away would take its successor's work for its own.
void check_identity(Transaction& tx, const std::string& identity) {
  if (any_row(tx, "SELECT 1 FROM nodes WHERE name = $1 AND identity <> $2", tx.node, identity)) {
    throw sql::Error(Fault::conflict, "another node has taken the name " + tx.node);
  }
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
}

Result<Done> perform(Transaction& tx, const RenewLease& request) {
  const auto& facts = request.facts;
  Standing before;
  for (const auto& row :
       tx.db.run("SELECT identity, labels, lost, lease_until - now_ms() FROM nodes WHERE name = $1",
                 tx.node)) {
    row.read(before.identity, before.labels, before.lost, before.lease_left);
  }
  const bool is_new = before.identity != request.identity;
  if (is_new && before.lease_left > 0) {
    return fail(Fault::conflict,
                fmt::format("another node of the cluster is called {}; give this one a "
                            "`cluster.name` of its own, or wait until that one's lease is over",
                            tx.node));
  }
  if (is_new && !before.identity.empty()) {
    write_off_files(tx);
  }
  if (is_new) {
    follow_renaming(tx, request.identity);
  }
  const auto labels = fmt::to_string(fmt::join(facts.labels, " "));
  const auto& address = facts.address;
  tx.db.run(renewal, tx.node, request.identity, request.boot_id, labels,
            address ? std::optional(address->host) : std::nullopt,
            address ? std::optional(address->port) : std::nullopt, facts.slots, facts.rules,
            request.lease.count());
  if (is_new || before.lease_left < 0 || before.labels != labels) {
    note_placements(tx, facts);
  }
  if (is_new || before.lost) {
    tx.journal({.kind = EventKind::node_joined, .message = tx.node});
    take_back_work(tx);
  }
  for (const auto& row : tx.db.run(giving_up, tx.node)) {
    const auto lost = row.first<std::string>();
    tx.journal({.kind = EventKind::node_lost, .message = lost});
    take_over_from(tx, lost);
  }
  keep_stranded_changes(tx);
  return Done{};
}

Result<std::vector<Member>> perform(Transaction& tx, const ListNodes& /*request*/) {
  std::vector<Member> all;
  std::ranges::transform(tx.db.run(members_statement), std::back_inserter(all), member_in);
  compare_rules(all);
  return all;
}

Result<Done> perform(Transaction& tx, const DrainNode& request) {
  if (!any_row(tx, "UPDATE nodes SET draining = $2 WHERE name = $1 RETURNING 1", request.name,
               request.draining)) {
    return fail(Fault::not_found,
                fmt::format("no node is called {}; `troupe nodes` lists them", request.name));
  }
  tx.journal({.kind = EventKind::node_draining,
              .message = request.name + (request.draining ? "" : " no longer")});
  return Done{};
}

}  // namespace troupe
