#include "config/blocks/blocks.hpp"
#include "config/document/scalars.hpp"

namespace troupe::reading {
namespace {

// A rule that fires by mistake every minute must not run up a bill.
constexpr std::int64_t default_daily_starts = 25;

void check_price(const Value& cap, const ModelRef& model, const Config& config) {
  const auto provider = config.providers.find(model.provider);
  const auto cause = "cannot be enforced, since the model " + quote(model.name) + " has no price; ";
  if (provider == config.providers.end()) {
    cap.reject(cause + "write the model as PROVIDER/MODEL, with one of `providers`");
  } else if (!provider->second.prices.contains(model.name)) {
    cap.reject(cause + "give it one under providers." + model.provider + ".models");
  }
}

}  // namespace

void read_budgets(const Value& block, Config& config) {
  config.budgets[Window::daily].starts = default_daily_starts;
  read_fields(block, [&](Fields& windows) {
    for (const auto& window : names(Window{})) {
      read_fields(windows[window.name], [&](Fields& fields) {
        auto& budget = config.budgets[window.value];
        assign(budget.starts, as_integer(fields["starts"], 0));
        assign(budget.usd, as_dollars(fields["usd"]));
      });
    }
  });
}

void check_cost_cap(const Value& cap, const RunSpec& spec, const Config& config) {
  if (spec.max_cost_usd && spec.model) {
    check_price(cap, *spec.model, config);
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

}  // namespace troupe::reading
