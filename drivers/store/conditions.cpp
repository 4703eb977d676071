#include "drivers/store/conditions.hpp"

#include <bit>
#include <locale>
#include <set>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

#include "messages/text/strings.hpp"

namespace troupe {
namespace {

// SQL's LOWER knows only ASCII here, so other letters are tried as typed, in either case, and with
// a capital first.
std::set<std::string> spellings_of(const std::string& word) {
  namespace conv = boost::locale::conv;
  static const std::locale unicode("C.UTF-8");
  const auto typed = conv::utf_to_utf<wchar_t>(word);
  const auto lower = boost::to_lower_copy(typed, unicode);
  const auto upper = boost::to_upper_copy(typed, unicode);
  std::set<std::string> spellings{reading::lower_case(word)};
  for (const auto& letters :
       {lower, upper, upper.substr(0, 1) + lower.substr(lower.empty() ? 0 : 1)}) {
    if (!letters.empty()) {
      spellings.insert(reading::lower_case(conv::utf_to_utf<char>(letters)));
    }
  }
  return spellings;
}

std::string like_pattern(const std::string& word) {
  std::string pattern = "%";
  for (const char letter : word) {
    pattern.append(letter == '%' || letter == '_' || letter == '!' ? "!" : "") += letter;
  }
  return pattern + '%';
}

}  // namespace

Conditions& Conditions::add(std::string_view condition) {
  clause_.append(clause_.empty() ? " WHERE " : " AND ").append(condition);
  return *this;
}

// Each text of a statement is prepared and kept, so the list is padded to one of a few lengths.
Conditions& Conditions::within(const Scope& scope, std::string_view time,
                               std::string_view repository) {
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
  for (const auto& [name, since] : scope->reused_names) {
    const auto is_another = fmt::format("LOWER({}) <> {}", repository, bind(name));
    add(fmt::format("({} OR {} >= {})", is_another, time, bind(since)));
  }
  return add("forge = {}", scope->forge)
      .add(fmt::format("LOWER({}) IN ({})", repository, fmt::join(names, ", ")));
}

Conditions& Conditions::containing(const std::vector<std::string>& words,
                                   std::string_view condition) {
  for (const auto& word : words) {
    std::vector<std::string> choices;
    for (const auto& spelling : spellings_of(word)) {
      choices.push_back(fmt::format(fmt::runtime(condition), bind(like_pattern(spelling))));
    }
    add(fmt::format("({})", fmt::join(choices, " OR ")));
  }
  return *this;
}

sql::Rows Conditions::run(Transaction& tx, std::string_view select, std::string_view rest) const {
  return tx.db.execute(fmt::format("{}{} {}", select, clause_, rest), values_);
}

}  // namespace troupe
