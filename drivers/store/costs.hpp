#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <cctz/time_zone.h>

#include "drivers/store/transaction.hpp"
#include "messages/access.hpp"

// These requests sum up the ledger of model use.
namespace troupe {

enum class CostBasis : std::uint8_t { day, trigger, flow, model, repository };

constexpr auto names(CostBasis /*tag*/) {
  using enum CostBasis;
  return name_table<CostBasis>({{day, "day"},
                                {trigger, "trigger"},
                                {flow, "flow"},
                                {model, "model"},
                                {repository, "repository"}});
}

struct CostGroup {
  std::optional<std::string> name;
  std::int64_t runs = 0;
  Usage usage;
};

// A Period is the last so many days in a time zone, today included.
struct Period {
  int days = 30;
  cctz::time_zone zone;
};

struct SumCosts {
  using Reply = std::vector<CostGroup>;  // The groups are sorted by name.
  CostBasis by = CostBasis::day;
  Period period;
  Scope scope;
};

// This counts the pull requests that a rule's runs have opened, and all that those runs have cost.
struct RuleResults {
  std::string trigger;
  std::map<PullFate, std::int64_t> pulls;
  double cost_usd = 0;
};

struct SumRuleResults {
  using Reply = std::vector<RuleResults>;
  Period period;
  Scope scope;
};

struct SumWindows {
  using Reply = std::map<Window, BudgetCharge>;
  std::map<Window, Instant> starts;
};

Result<SumCosts::Reply> perform(Transaction& tx, const SumCosts& request);
Result<SumRuleResults::Reply> perform(Transaction& tx, const SumRuleResults& request);
Result<SumWindows::Reply> perform(Transaction& tx, const SumWindows& request);

}  // namespace troupe
