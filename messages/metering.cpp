#include "messages/metering.hpp"

namespace troupe {

std::optional<double> cost_of(const Usage& usage, const std::optional<Price>& price) {
  if (usage.tokens() == 0) {
    return 0;
  }
  if (!price) {
    return std::nullopt;
  }
  const auto part = [](std::int64_t tokens, double rate) {
    return static_cast<double>(tokens) * rate;
  };
  const bool is_long = usage.tokens() - usage.output_tokens > price->surcharge.above;
  const auto surcharge = is_long ? price->surcharge : Surcharge{};
  const double input = part(usage.input_tokens, price->input) +
                       part(usage.cache_read_tokens, price->cache_read) +
                       part(usage.cache_write_tokens, price->cache_write);
  return (input * surcharge.input_factor +
          part(usage.output_tokens, price->output) * surcharge.output_factor) /
         1e6;
}

Usage operator+(const Usage& left, const Usage& right) {
  const auto unpriced = [](const Usage& part) { return part.turns > 0 && !part.cost_usd; };
  Usage sum{.turns = left.turns + right.turns,
            .input_tokens = left.input_tokens + right.input_tokens,
            .output_tokens = left.output_tokens + right.output_tokens,
            .cache_read_tokens = left.cache_read_tokens + right.cache_read_tokens,
            .cache_write_tokens = left.cache_write_tokens + right.cache_write_tokens,
            .estimated = left.estimated || right.estimated};
  if ((left.cost_usd || right.cost_usd) && !unpriced(left) && !unpriced(right)) {
    sum.cost_usd = left.cost_usd.value_or(0) + right.cost_usd.value_or(0);
  }
  return sum;
}

}  // namespace troupe
