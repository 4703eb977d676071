#include <algorithm>

#include "config/blocks/blocks.hpp"
#include "config/document/scalars.hpp"

namespace troupe::reading {
namespace {

// A rule that fires by mistake every minute must not run up a bill, where no `usd` caps it.
constexpr std::int64_t default_daily_starts = 25;

// Returns nothing if the model has a price.
std::optional<std::string> advice_on_price(const ModelRef& model, const Config& config) {
  const auto provider = config.providers.find(model.provider);
  if (provider == config.providers.end()) {
    return "write the model as PROVIDER/MODEL, with one of `providers`";
  }
  Names priced;
  for (const auto& [name, known] : provider->second.models) {
    if (known.price) {
      priced.push_back(name);
    }
  }
  if (std::ranges::find(priced, model.name) != priced.end()) {
    return std::nullopt;
  }
  return "give it one under providers." + model.provider + ".models" +
         (priced.empty() ? "" : ", or correct its name: " + suggest(model.name, priced));
}

}  // namespace

void read_budgets(const Value& block, Config& config) {
  read_fields(block, [&](Fields& windows) {
    for (const auto& window : names(Window{})) {
      read_fields(windows[window.name], [&](Fields& fields) {
        auto& budget = config.budgets[window.value];
        assign(budget.starts, as_integer(fields["starts"], 0));
        assign(budget.usd, as_dollars(fields["usd"]));
      });
    }
  });
  if (auto& daily = config.budgets[Window::daily]; !daily.usd && !daily.starts) {
    daily.starts = default_daily_starts;
  }
}

void check_cost_cap(const Value& cap, const RunSpec& spec, const Config& config) {
  if (spec.max_cost_usd && spec.model) {
    if (const auto advice = advice_on_price(*spec.model, config)) {
      cap.reject("cannot be enforced, since the model " + quote(spec.model->name) +
                 " has no price; " + *advice);
    }
  }
  const bool can_spend = spec.model && config.providers.contains(spec.model->provider);
  for (const auto& [window, budget] : config.budgets) {
    if (!budget.usd) {
      continue;
    }
    const auto key = "budgets." + std::string(name_of(window)) + ".usd";
    if (can_spend && !spec.max_cost_usd && !cap) {
      cap.reject("is missing, and a run must reserve it from " + key +
                 "; set it here or in defaults");
      return;
    }
    if (spec.max_cost_usd > budget.usd) {
      cap.reject("is more than " + key + ", so the run could never start; lower it");
    }
  }
}

void check_model_price(const Value& value, const ModelRef& model, const Config& config) {
  const bool is_budgeted = config.providers.contains(model.provider) &&
                           std::ranges::any_of(config.budgets, [](const auto& window) {
                             return window.second.usd.has_value();
                           });
  const auto advice = advice_on_price(model, config);
  if (advice && (config.defaults.max_cost_usd || is_budgeted)) {
    value.reject("has no price, so maxCostUsd could not be enforced; " + *advice);
  }
}

}  // namespace troupe::reading
