#pragma once

#include <optional>
#include <string_view>

#include "drivers/store/transaction.hpp"

// Statements whose answer is a yes or a no, or one value.
namespace troupe {

// With RETURNING, whether it changed a row.
template <class... Args>
bool any_row(Transaction& tx, std::string_view statement, const Args&... args) {
  return !tx.db.run(statement, args...).empty();
}

template <class T, class... Args>
std::optional<T> first_value(Transaction& tx, std::string_view statement, const Args&... args) {
  const sql::Rows rows = tx.db.run(statement, args...);
  return rows.empty() ? std::nullopt : std::optional(rows.front().first<T>());
}

// For a row that is sure to be there.
template <class T, class... Args>
T sole_value(Transaction& tx, std::string_view statement, const Args&... args) {
  const sql::Rows rows = tx.db.run(statement, args...);
  return rows.at(0).first<T>();
}

}  // namespace troupe
