#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/store/transaction.hpp"

// Short ways to run a statement whose answer is a yes or a no, one value, or one column.
namespace troupe {

// This condition holds for a row of `runs` that is a root on a hosted repository.
constexpr std::string_view hosted_root = "(forge IS NOT NULL AND parent_id IS NULL)";

// With RETURNING, this tells whether the statement changed a row.
template <class... Args>
bool any_row(Transaction& tx, std::string_view statement, const Args&... args) {
  return !tx.db.run(statement, args...).empty();
}

template <class T, class... Args>
std::optional<T> first_value(Transaction& tx, std::string_view statement, const Args&... args) {
  const sql::Rows rows = tx.db.run(statement, args...);
  return rows.empty() ? std::nullopt : std::optional(rows.front().first<T>());
}

// Reads a row that is sure to be there.
template <class T, class... Args>
T sole_value(Transaction& tx, std::string_view statement, const Args&... args) {
  const sql::Rows rows = tx.db.run(statement, args...);
  return rows.at(0).first<T>();
}

template <class T, class... Args>
std::vector<T> all_values(Transaction& tx, std::string_view statement, const Args&... args) {
  const sql::Rows rows = tx.db.run(statement, args...);
  std::vector<T> values;
  values.reserve(rows.size());
  for (const sql::Row& row : rows) {
    values.push_back(row.first<T>());
  }
  return values;
}

inline std::vector<AttemptId> attempt_ids(const sql::Rows& rows) {
  std::vector<AttemptId> attempts;
  for (const auto& row : rows) {
    auto& attempt = attempts.emplace_back();
    row.read(attempt.run, attempt.number);
  }
  return attempts;
}

// Writes a state into a statement. Where a parameter is compared with a column that a partial index
// tests, SQLite compiles the statement anew for every call, so frequent statements use this.
template <NamedEnum E>
std::string literal(E value) {
  return '\'' + std::string(name_of(value)) + '\'';
}

}  // namespace troupe
