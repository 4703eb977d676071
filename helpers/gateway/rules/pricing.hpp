#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "messages/metering.hpp"

namespace troupe::gateway {

// Billing is what a reply states about its cost, besides its tokens.
struct Billing {
  std::optional<double> cost_usd;
  bool own_key = false;  // A router used the user's key, so `cost_usd` is only the router's fee.
  std::optional<double> upstream_cost_usd;
  std::string tier;
  std::string region;
  std::int64_t hour_cache_tokens = 0;  // These are among the tokens that were written to a cache.
  std::int64_t web_searches = 0;       // Anthropic counts searches, and lists one price for them.
  double highest_tool_fees_usd = 0;    // The Responses API names its tools, but not their prices.
};

// Prices a call's tokens as one turn. A cost that cannot be exact is set high, and flagged.
Usage priced(Usage tokens, const Billing& billing, const std::optional<Price>& price);

// Returns the most that one output item of the Responses API is known to cost besides its tokens.
double highest_fee_for(std::string_view item_type);

// Whether the tier costs more than the listed prices.
bool costs_more(std::string_view tier);

// CallSize holds the size of a request, and the most that it lets the model write.
struct CallSize {
  std::size_t request_bytes = 0;
  std::int64_t max_output_tokens = 128'000;  // No listed model writes more.
};

// A provider is assumed to charge up to this multiple of the listed prices, until a reply shows
// what it does charge.
constexpr double highest_markup = 6;

// Returns a call's cost as a multiple of the listed prices, and at least 1.
double markup_of(const Usage& usage, const std::optional<Price>& price);

// Returns the most that a call could use.
Usage ceiling_of(const CallSize& size, const std::optional<Price>& price, double markup);

}  // namespace troupe::gateway
