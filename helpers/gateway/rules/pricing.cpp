#include "helpers/gateway/rules/pricing.hpp"

#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

constexpr double hour_cache_factor = 2;  // This factor applies to the price of input.
constexpr double web_search_usd = 0.01;

struct Factor {
  double value = 1;
  bool is_exact = true;
};

// What a tier costs differs by model, so each has the highest factor that is published for it.
Factor tier_factor(std::string_view tier) {
  if (is_one_of(tier, {"", "auto", "default", "standard", "on_demand"})) {
    return {};
  }
  if (is_one_of(tier, {"flex", "batch", "scale", "committed"})) {
    return {1, false};
  }
  return {is_one_of(tier, {"priority", "fast"}) ? 2.5 : highest_markup, false};
}

Factor region_factor(std::string_view region) {
  return is_one_of(region, {"", "global", "not_available"}) ? Factor{}
                                                            : Factor{1.1, region == "us"};
}

// The price of a cache write is the weighted mean of the prices for five minutes and for an hour.
std::optional<Price> with_hour_cache(std::optional<Price> price, const Usage& tokens,
                                     std::int64_t hour_tokens) {
  if (price && hour_tokens > 0) {
    const auto share =
        static_cast<double>(hour_tokens) / static_cast<double>(tokens.cache_write_tokens);
    price->cache_write +=
        share * std::max(0.0, hour_cache_factor * price->input - price->cache_write);
  }
  return price;
}

Usage at_listed_price(Usage usage, const Billing& billing, const std::optional<Price>& price) {
  usage.cost_usd = cost_of(usage, with_hour_cache(price, usage, billing.hour_cache_tokens));
  if (!usage.cost_usd || usage.tokens() == 0) {
    return usage;
  }
  for (const auto factor : {tier_factor(billing.tier), region_factor(billing.region)}) {
    *usage.cost_usd *= factor.value;
    usage.estimated = usage.estimated || !factor.is_exact;
  }
  *usage.cost_usd += static_cast<double>(billing.web_searches) * web_search_usd;
  *usage.cost_usd += billing.highest_tool_fees_usd;
  usage.estimated = usage.estimated || billing.highest_tool_fees_usd > 0;
  return usage;
}

}  // namespace

Usage priced(Usage tokens, const Billing& billing, const std::optional<Price>& price) {
  tokens.turns = 1;
  if (tokens.tokens() > 0) {
    tokens.cache_write_tokens = std::max(tokens.cache_write_tokens, billing.hour_cache_tokens);
  }
  if (billing.cost_usd && (!billing.own_key || billing.upstream_cost_usd)) {
    tokens.cost_usd = *billing.cost_usd + (billing.own_key ? *billing.upstream_cost_usd : 0);
    return tokens;
  }
  auto usage = at_listed_price(tokens, billing, price);
  if (billing.cost_usd && usage.cost_usd) {
    *usage.cost_usd += *billing.cost_usd;
    usage.estimated = true;
  }
  return usage;
}

double highest_fee_for(std::string_view item_type) {
  if (item_type == "web_search_call" || item_type == "file_search_call") {
    return 0.025;
  }
  return item_type == "code_interpreter_call" || item_type == "image_generation_call" ? 0.25 : 0;
}

bool costs_more(std::string_view tier) { return tier_factor(tier).value > 1; }

double markup_of(const Usage& usage, const std::optional<Price>& price) {
  const auto listed = cost_of(usage, price).value_or(0);
  return listed > 0 ? std::max(1.0, usage.cost_usd.value_or(0) / listed) : 1;
}

// No token is shorter than a byte, but providers add prompts of their own, and a small file can
// hold a large image.
Usage ceiling_of(const CallSize& size, const std::optional<Price>& price, double markup) {
  constexpr std::int64_t added_tokens = 5000;
  const auto input = static_cast<std::int64_t>(size.request_bytes) + added_tokens;
  const bool writing_costs_more = price && price->cache_write > price->input;
  auto ceiling = priced({.input_tokens = writing_costs_more ? 0 : input,
                         .output_tokens = size.max_output_tokens,
                         .cache_write_tokens = writing_costs_more ? input : 0},
                        {}, price);
  if (ceiling.cost_usd) {
    *ceiling.cost_usd *= markup;
  }
  return ceiling;
}

}  // namespace troupe::gateway
