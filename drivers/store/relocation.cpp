#include "drivers/store/relocation.hpp"

#include <fmt/core.h>

#include "drivers/store/nodes.hpp"
#include "drivers/store/schema.hpp"
#include "drivers/store/store.hpp"

namespace troupe {
namespace {

using sql::Database;

constexpr int rows_at_once = 50;

// Lists the tables in the order of their creation, so each comes after those that it refers to.
std::vector<std::string> tables_of(Database& source) {
  std::vector<std::string> tables;
  for (const auto& row : source.run("SELECT name FROM sqlite_master WHERE type = 'table' AND name "
                                    "<> 'node_state' AND name NOT LIKE 'sqlite%' ORDER BY rowid")) {
    tables.push_back(row.first<std::string>());
  }
  return tables;
}

void copy_table(Database& source, Database& target, const std::string& table) {
  const auto select =
      fmt::format("SELECT rowid, * FROM {} WHERE rowid > $1 ORDER BY rowid LIMIT $2", table);
  for (auto rows = source.run(select, 0, rows_at_once); !rows.empty();
       rows = source.run(select, rows.back().first<std::int64_t>(), rows_at_once)) {
    std::string tuples;
    std::vector<sql::Value> values;
    for (const auto& row : rows) {
      for (std::size_t column = 1; column < row.values.size(); ++column) {
        values.push_back(row.values[column]);
        tuples += fmt::format("{}${}", column == 1 ? "), (" : ", ", values.size());
      }
    }
    target.execute(fmt::format("INSERT INTO {} VALUES {})", table, tuples.substr(3)), values);
  }
}

void continue_counters(Database& target) {
  for (const auto& row :
       target.run("SELECT CAST(table_name AS TEXT) FROM information_schema.columns "
                  "WHERE table_schema = current_schema() AND is_identity = 'YES' "
                  "AND column_name = 'seq'")) {
    target.run(fmt::format("SELECT setval(pg_get_serial_sequence('{0}', 'seq'), MAX(seq)) FROM {0}",
                           row.first<std::string>()));
  }
}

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
  const auto tables = tables_of(*source);
  target->begin(sql::Purpose::writing);
  for (const auto& table : tables) {
    if (!target->run(fmt::format("SELECT 1 FROM {} LIMIT 1", table)).empty()) {
      return fail(Fault::conflict,
                  "that database is in use already, and two histories cannot be merged; migrate "
                  "into an empty one, before any node has started on it");
    }
  }
  for (const auto& table : tables) {
    copy_table(*source, *target, table);
  }
  continue_counters(*target);
  Transaction tx{*target, node, wall_time()};
  give_work_to(tx, identity);
  target->run("UPDATE node_state SET paused = $1",
              source->run("SELECT paused FROM node_state").at(0).first<bool>());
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
