#include "drivers/store/table_copy.hpp"

#include <fmt/core.h>

namespace troupe::sql {
namespace {

constexpr int rows_at_once = 50;
constexpr std::string_view read_node_state = "SELECT paused, restored_at FROM node_state";
constexpr std::string_view write_node_state = "UPDATE node_state SET paused = $1, restored_at = $2";

// Lists the tables in the order of their creation, so each comes after those that it refers to.
std::vector<std::string> tables_of(Database& sqlite) {
  std::vector<std::string> tables;
  for (const auto& row : sqlite.run("SELECT name FROM sqlite_master WHERE type = 'table' AND name "
                                    "<> 'node_state' AND name NOT LIKE 'sqlite%' ORDER BY rowid")) {
    tables.push_back(row.first<std::string>());
  }
  return tables;
}

void insert_rows(Database& target, const std::string& table, const Rows& rows,
                 std::size_t first_column) {
  std::string tuples;
  std::vector<Value> values;
  for (const auto& row : rows) {
    for (auto column = first_column; column < row.values.size(); ++column) {
      values.push_back(row.values[column]);
      tuples += fmt::format("{}${}", column == first_column ? "), (" : ", ", values.size());
    }
  }
  target.execute(fmt::format("INSERT INTO {} VALUES {})", table, tuples.substr(3)), values);
}

void continue_counters(Database& postgres) {
  for (const auto& row :
       postgres.run("SELECT CAST(table_name AS TEXT) FROM information_schema.columns "
                    "WHERE table_schema = current_schema() AND is_identity = 'YES' "
                    "AND column_name = 'seq'")) {
    postgres.run(
        fmt::format("SELECT setval(pg_get_serial_sequence('{0}', 'seq'), MAX(seq)) FROM {0}",
                    row.first<std::string>()));
  }
}

}  // namespace

void copy_into_postgres(Database& sqlite, Database& postgres) {
  const auto tables = tables_of(sqlite);
  postgres.begin(Purpose::writing);
  for (const auto& table : tables) {
    if (!postgres.run(fmt::format("SELECT 1 FROM {} LIMIT 1", table)).empty()) {
      throw Error(Fault::conflict,
                  "that database is in use already, and two histories cannot be merged; use an "
                  "empty one, before any node has started on it");
    }
  }
  for (const auto& table : tables) {
    const auto select =
        fmt::format("SELECT rowid, * FROM {} WHERE rowid > $1 ORDER BY rowid LIMIT $2", table);
    for (auto rows = sqlite.run(select, 0, rows_at_once); !rows.empty();
         rows = sqlite.run(select, rows.back().first<std::int64_t>(), rows_at_once)) {
      insert_rows(postgres, table, rows, 1);
    }
  }
  continue_counters(postgres);
  postgres.execute(write_node_state, sqlite.run(read_node_state).at(0).values);
}

void copy_out_of_postgres(Database& postgres, Database& sqlite) {
  postgres.begin(Purpose::unknown);
  sqlite.begin(Purpose::writing);
  for (const auto& table : tables_of(sqlite)) {
    postgres.run_without_turn(fmt::format("DECLARE all_{0} CURSOR FOR SELECT * FROM {0}", table));
    const auto fetch = fmt::format("FETCH {} FROM all_{}", rows_at_once, table);
    for (auto rows = postgres.run_without_turn(fetch); !rows.empty();
         rows = postgres.run_without_turn(fetch)) {
      insert_rows(sqlite, table, rows, 0);
    }
  }
  sqlite.execute(write_node_state, postgres.run(read_node_state).at(0).values);
  postgres.roll_back();
  sqlite.commit("");
}

}  // namespace troupe::sql
