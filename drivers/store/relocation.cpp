#include "drivers/store/relocation.hpp"

#include "drivers/store/nodes.hpp"
#include "drivers/store/schema.hpp"
#include "drivers/store/store.hpp"
#include "drivers/store/table_copy.hpp"

namespace troupe {
namespace {

// A run that was submitted with a folder stays on this node. The node has no lease yet, and has an
// hour to get one before it is given up.
void give_work_to(Transaction& tx, const std::string& identity) {
  tx.db.run("UPDATE attempts SET node = ''");
  tx.db.run(
      "UPDATE runs SET on_demand = 0, placement = CASE WHEN folder IS NOT NULL "
      "AND source IN ('manual', 'dispatch') THEN $1 ELSE '' END",
      tx.node);
  rename_node(tx, "");
  tx.db.run(
      "INSERT INTO nodes (name, identity, boot_id, labels, slots, rules, lease_ms, steady_since, "
      "lease_until) VALUES ($1, $2, '', '', 0, 0, 3600000, 0, now_ms() - 1)",
      tx.node, identity);
}

}  // namespace

Result<std::int64_t> relocate(const std::filesystem::path& state, const sql::Server& server,
                              const std::string& node, const std::string& identity) try {
  const auto source = sql::open_sqlite(database_in(state), sql::Access::read_write);
  sql::migrate(*source);
  const auto target = sql::open_postgres(server);
  sql::migrate(*target);
  sql::copy_into_postgres(*source, *target);
  Transaction tx{*target, node, wall_time()};
  give_work_to(tx, identity);
  const auto runs = target->run("SELECT COUNT(*) FROM runs").at(0).first<std::int64_t>();
  // The source is marked first, so that the queue can never run twice. If the commit fails, the
  // move can be repeated.
  source->run("UPDATE node_state SET moved = 1");
  target->commit("");
  return runs;
} catch (const sql::Error& failed) {
  return tl::unexpected(failed.failure());
}

Result<Done> check_nothing_to_relocate(const std::filesystem::path& state) try {
  const auto file = database_in(state);
  if (std::error_code error; !std::filesystem::exists(file, error) && !error) {
    return Done{};
  }
  const auto local = sql::open_sqlite(file, sql::Access::read_only);
  if (local->schema_version() > 0 &&
      !local->run("SELECT 1 FROM runs, node_state WHERE moved = 0 LIMIT 1").empty()) {
    return fail(Fault::conflict, file.string() +
                                     " has runs that the cluster would not know; bring them along "
                                     "with `troupe migrate`, or move that file away");
  }
  return Done{};
} catch (const sql::Error& failed) {
  return tl::unexpected(failed.failure());
}

}  // namespace troupe
