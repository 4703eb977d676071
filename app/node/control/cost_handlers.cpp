// These handlers sum up what was spent, and what came of it.

#include "actors/dispatcher/budget_windows.hpp"
#include "app/api/cost_json.hpp"
#include "app/node/control/exchange.hpp"
#include "messages/text/strings.hpp"
#include "messages/text/wording.hpp"

namespace troupe {
namespace {

Result<Period> requested_period(const Exchange& exchange) {
  Period period{.zone = exchange.node.context().config.get()->timezone};
  if (const auto days = exchange.parameter("days"); !days.empty()) {
    period.days = reading::parse_number<int>(days).value_or(0);
  }
  if (period.days < 1 || period.days > 36'500) {
    return fail(Fault::invalid, "`days` must be a number from 1 to 36500");
  }
  return period;
}

}  // namespace

void show_costs(const Exchange& exchange) {
  const auto given = exchange.parameter("by");
  const auto by = given.empty() ? CostBasis::day : from_name<CostBasis>(given);
  const auto period = requested_period(exchange);
  if (!period) {
    exchange.refuse(period.error());
  } else if (!by) {
    exchange.refuse({Fault::invalid, "`by` is " + reading::quote(given) + "; " +
                                         reading::offer(reading::names_of<CostBasis>())});
  } else {
    exchange.read(SumCosts{*by, *period, exchange.caller.scope},
                  [basis = *by](const auto& groups) { return costs_view(groups, basis); });
  }
}

void show_rule_results(const Exchange& exchange) {
  const auto period = requested_period(exchange);
  period ? exchange.read(SumRuleResults{*period, exchange.caller.scope}, rule_results_view)
         : exchange.refuse(period.error());
}

void show_budgets(const Exchange& exchange) {
  const auto config = exchange.node.context().config.get();
  auto budgets = config->budgets;
  for (const auto& [window, name] : names(Window{})) {
    budgets.try_emplace(window);
  }
  const auto starts = window_starts(budgets, config->timezone, exchange.node.context().now());
  exchange.read(SumWindows{starts}, [budgets, starts](const SumWindows::Reply& spent) {
    std::vector<BudgetStanding> standings;
    standings.reserve(budgets.size());
    for (const auto& [window, limit] : budgets) {
      standings.push_back({window, starts.at(window), spent.at(window), limit});
    }
    return budgets_view(standings);
  });
}

}  // namespace troupe
