#pragma once

#include <map>
#include <vector>

#include "app/api/view.hpp"
#include "drivers/store/costs.hpp"

// The answers to GET /v1/costs, /v1/results and /v1/budgets.
namespace troupe {

View costs_view(const std::vector<CostGroup>& groups, CostBasis by);
std::vector<CostGroup> read_costs(const View& view, CostBasis by);

View rule_results_view(const std::vector<RuleResults>& rules);

struct BudgetStanding {
  Window window = Window::daily;
  Instant since;
  BudgetCharge spent;
  Budget limit;
};

View budgets_view(const std::vector<BudgetStanding>& budgets);

}  // namespace troupe
