#include "app/api/cost_json.hpp"

#include "app/api/budget_shape.hpp"
#include "app/api/run_json.hpp"
#include "app/api/shape.hpp"

namespace troupe {
namespace {

auto cost_group_shape(CostBasis by) {
  return [key = std::string(name_of(by))](auto& json, auto& group) {
    json(key.c_str(), group.name);
    json("runs", group.runs);
  };
}

std::optional<double> ratio(double part, std::int64_t whole) {
  return whole > 0 ? std::optional(part / static_cast<double>(whole)) : std::nullopt;
}

void results_shape(shapes::Writer& json, const RuleResults& rule) {
  auto pulls = rule.pulls;
  const auto merged = pulls[PullFate::merged];
  json("trigger", rule.trigger);
  json("open", pulls[PullFate::open]);
  json("merged", merged);
  json("closed", pulls[PullFate::closed]);
  json("mergedShare", ratio(static_cast<double>(merged), merged + pulls[PullFate::closed]));
  json("costUsd", rule.cost_usd);
  json("costPerMergedUsd", ratio(rule.cost_usd, merged));
}

void standing_shape(shapes::Writer& json, const BudgetStanding& budget) {
  json("window", budget.window);
  json("since", budget.since);
  json("spent", budget.spent, budget_shape);
  json("limit", budget.limit, budget_shape);
}

}  // namespace

View costs_view(const std::vector<CostGroup>& groups, CostBasis by) {
  View list = View::array();
  for (const auto& group : groups) {
    list.emplace_back(shapes::write(group, cost_group_shape(by))).update(usage_view(group.usage));
  }
  return list;
}

std::vector<CostGroup> read_costs(const View& view, CostBasis by) {
  std::vector<CostGroup> groups;
  for (const auto& group : view) {
    groups.emplace_back(shapes::read<CostGroup>(group, cost_group_shape(by))).usage =
        read_usage(group);
  }
  return groups;
}

View rule_results_view(const std::vector<RuleResults>& rules) {
  return shapes::write(rules, results_shape);
}

View budgets_view(const std::vector<BudgetStanding>& budgets) {
  return shapes::write(budgets, standing_shape);
}

}  // namespace troupe
