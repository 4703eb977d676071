#include "app/api/cost_json.hpp"
#include "app/cli/output.hpp"
#include "app/cli/records.hpp"
#include "app/cli/text/run_text.hpp"
#include "app/cli/text/table.hpp"
#include "drivers/json.hpp"

namespace troupe::cli {
namespace {

CostGroup total_of(const std::vector<CostGroup>& groups) {
  CostGroup total{"total"};
  for (const auto& group : groups) {
    total.runs += group.runs;
    total.usage = total.usage + group.usage;
  }
  return total;
}

std::vector<std::string> row_of(const CostGroup& group) {
  const auto& usage = group.usage;
  return {group.name.value_or("(none)"),
          std::to_string(group.runs),
          std::to_string(usage.turns),
          std::to_string(usage.input_tokens),
          std::to_string(usage.cache_read_tokens + usage.cache_write_tokens),
          std::to_string(usage.output_tokens),
          cost_text(usage)};
}

}  // namespace

Outcome costs(const Invocation& call, const std::string& by, int days) {
  const auto basis = from_name<CostBasis>(by).value_or(CostBasis::day);
  const auto records = Records::open(call);
  const auto groups = records ? (*records)->costs(basis, days) : failure_of(records);
  // A run may spend on two days, so the total counts runs by their rule.
  const auto disjoint =
      groups && basis == CostBasis::day ? (*records)->costs(CostBasis::trigger, days) : groups;
  if (!disjoint) {
    return failure_of(disjoint);
  }
  Table table{{"", "RUNS", "TURNS", "INPUT", "CACHED", "OUTPUT", "COST"}};
  for (const auto& group : *groups) {
    table.push_back(row_of(group));
  }
  if (groups->size() > 1) {
    table.push_back(row_of(total_of(*disjoint)));
  }
  return present_list(
      call, costs_view(*groups, basis), render(table),
      days == 1 ? "costs of today" : "costs of the last " + std::to_string(days) + " days");
}

}  // namespace troupe::cli
