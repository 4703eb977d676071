#include "drivers/store/conditions.hpp"

#include <bit>

#include <fmt/format.h>

#include "messages/text/strings.hpp"

namespace troupe {

Conditions& Conditions::add(std::string_view condition) {
  clause_.append(clause_.empty() ? " WHERE " : " AND ").append(condition);
  return *this;
}

// Each text of a statement is prepared and kept, so the list is padded to one of a few lengths.
Conditions& Conditions::within(const Scope& scope, std::string_view repository) {
  if (!scope) {
    return *this;
  }
  if (scope->folded_names.empty()) {
    return add("0 = 1");
  }
  std::vector<std::string> names(scope->folded_names.begin(), scope->folded_names.end());
  names.resize(std::bit_ceil(names.size()), *scope->folded_names.begin());
  for (auto& name : names) {
    name = bind(name);
  }
  return add("forge = {}", scope->forge)
      .add(fmt::format("LOWER({}) IN ({})", repository, fmt::join(names, ", ")));
}

Conditions& Conditions::containing(const std::vector<std::string>& words,
                                   std::string_view condition) {
  for (const auto& word : words) {
    std::string pattern = "%";
    for (const char letter : reading::lower_case(word)) {
      pattern.append(letter == '%' || letter == '_' || letter == '!' ? "!" : "") += letter;
    }
    add(fmt::format(fmt::runtime(condition), bind(pattern + '%')));
  }
  return *this;
}

sql::Rows Conditions::run(Transaction& tx, std::string_view select, std::string_view rest) const {
  return tx.db.execute(fmt::format("{}{} {}", select, clause_, rest), values_);
}

}  // namespace troupe
