#include "drivers/store/costs.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "drivers/store/conditions.hpp"
#include "drivers/store/spending.hpp"

namespace troupe {
namespace {

// As in a sum of Usage, the cost is unknown if a model was called at an unknown cost.
constexpr std::string_view usage_sums =
    "COUNT(DISTINCT run_id), CAST(SUM(turns) AS BIGINT), CAST(SUM(input_tokens) AS BIGINT), "
    "CAST(SUM(output_tokens) AS BIGINT), CAST(SUM(cache_read_tokens) AS BIGINT), "
    "CAST(SUM(cache_write_tokens) AS BIGINT), "
    "CASE WHEN COUNT(*) FILTER (WHERE turns > 0 AND cost_usd IS NULL) = 0 THEN SUM(cost_usd) END, "
    "MAX(estimated)";

Instant period_start(const Period& period, Instant now) {
  const cctz::civil_day today(cctz::convert(now, period.zone));
  return cctz::convert(today - period.days + 1, period.zone);
}

Conditions spending_since(Instant start, const Scope& scope) {
  return Conditions().add("at >= {}", start).within(scope, "at", "folder");
}

CostGroup read_group(const sql::Row& row) {
  CostGroup group;
  auto& usage = group.usage;
  row.read(group.name, group.runs, usage.turns, usage.input_tokens, usage.output_tokens,
           usage.cache_read_tokens, usage.cache_write_tokens, usage.cost_usd, usage.estimated);
  return group;
}

// Neither engine is sure to know the time zone, so each day that has an entry is summed by itself.
std::vector<CostGroup> sum_by_day(Transaction& tx, const SumCosts& request) {
  const auto& zone = request.period.zone;
  std::vector<CostGroup> days;
  for (auto start = period_start(request.period, tx.now);;) {
    auto where = spending_since(start, request.scope);
    const auto first = where.run(tx, "SELECT at FROM spending", "ORDER BY at LIMIT 1");
    if (first.empty()) {
      return days;
    }
    const auto at = first.front().first<Instant>();
    start = cctz::convert(cctz::civil_day(cctz::convert(at, zone)) + 1, zone);
    const auto sums =
        where.add("at < {}", start).run(tx, fmt::format("SELECT '', {} FROM spending", usage_sums));
    days.emplace_back(read_group(sums.at(0))).name = cctz::format("%Y-%m-%d", at, zone);
  }
}

std::string_view column_of(CostBasis by) {
  if (by == CostBasis::trigger) {
    return "trigger_id";
  }
  return by == CostBasis::repository ? "folder" : name_of(by);
}

}  // namespace

Result<SumCosts::Reply> perform(Transaction& tx, const SumCosts& request) {
  if (request.by == CostBasis::day) {
    return sum_by_day(tx, request);
  }
  std::vector<CostGroup> groups;
  std::ranges::transform(
      spending_since(period_start(request.period, tx.now), request.scope)
          .run(tx, fmt::format("SELECT {}, {} FROM spending", column_of(request.by), usage_sums),
               "GROUP BY 1"),
      std::back_inserter(groups), read_group);
  std::ranges::sort(groups, {}, &CostGroup::name);
  return groups;
}

Result<SumRuleResults::Reply> perform(Transaction& tx, const SumRuleResults& request) {
  const auto start = period_start(request.period, tx.now);
  std::map<std::string, RuleResults> rules;
  for (const auto& row :
       spending_since(start, request.scope)
           .add("trigger_id IS NOT NULL")
           .run(tx, "SELECT trigger_id, COALESCE(SUM(cost_usd), 0.0) FROM spending",
                "GROUP BY 1")) {
    auto& rule = rules[row.first<std::string>()];
    row.read(rule.trigger, rule.cost_usd);
  }
  for (const auto& row :
       Conditions()
           .add("trigger_id IS NOT NULL AND opened_at >= {}", start)
           .within(request.scope, "opened_at")
           .run(tx, "SELECT trigger_id, fate, COUNT(*) FROM pull_requests", "GROUP BY 1, 2")) {
    auto& rule = rules[row.first<std::string>()];
    PullFate fate{};
    std::int64_t count = 0;
    row.read(rule.trigger, fate, count);
    rule.pulls[fate] = count;
  }
  std::vector<RuleResults> list;
  list.reserve(rules.size());
  for (auto& [trigger, results] : rules) {
    list.push_back(std::move(results));
  }
  return list;
}

Result<SumWindows::Reply> perform(Transaction& tx, const SumWindows& request) {
  SumWindows::Reply spent;
  for (const auto& [window, start] : request.starts) {
    spent[window] = spent_since(tx, start);
  }
  return spent;
}

}  // namespace troupe
