#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/access.hpp"

namespace troupe {

// Builds the WHERE clause of a statement whose filters are optional. Values are always parameters.
class Conditions {
 public:
  // The {} in the condition stands for the value. An empty optional adds no condition.
  template <class T>
  Conditions& add(std::string_view condition, const T& value) {
    if constexpr (sql::Optional<T>) {
      return value ? add(condition, *value) : *this;
    } else {
      return add(std::string(condition).replace(condition.find("{}"), 2, bind(value)));
    }
  }

  Conditions& add(std::string_view condition);

  // Keeps the rows whose `forge` and whose column for the repository are within the scope.
  // `time` is the column that says when a row was made.
  Conditions& within(const Scope& scope, std::string_view time = "created_at",
                     std::string_view repository = "repository");

  // Keeps the rows that meet the condition for each word. Its {0} stands for a LIKE pattern that
  // finds the word in lower case, and whose escape character is "!".
  Conditions& containing(const std::vector<std::string>& words, std::string_view condition);

  // Runs `select`, followed by the conditions and then by `rest`.
  sql::Rows run(Transaction& tx, std::string_view select, std::string_view rest = "") const;

  // Returns the parameter's name, for a value that `select` or `rest` needs.
  template <class T>
  std::string bind(const T& value) {
    values_.push_back(sql::to_value(value));
    return '$' + std::to_string(values_.size());
  }

 private:
  std::string clause_;
  std::vector<sql::Value> values_;
};

}  // namespace troupe
