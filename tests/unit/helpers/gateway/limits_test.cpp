#include "helpers/gateway/rules/limits.hpp"

#include <gmock/gmock.h>

namespace troupe::gateway {
namespace {

std::optional<Reason> reason(const Allowance& allowance, const Usage& used) {
  const auto stop = limit_reached(allowance, used);
  return stop ? std::optional(stop->reason) : std::nullopt;
}

TEST(Limits, StopAtTheLimitAndNotBefore) {
  const Usage used{.turns = 5, .input_tokens = 60, .cache_read_tokens = 40, .cost_usd = 0.7 + 0.1};
  EXPECT_EQ(reason({}, used), std::nullopt);
  EXPECT_EQ(reason({.turns = 6, .tokens = 101, .usd = 0.81}, used), std::nullopt);
  EXPECT_EQ(reason({.turns = 5}, used), Reason::turn_budget);
  EXPECT_EQ(reason({.tokens = 100}, used), Reason::token_budget);
  EXPECT_EQ(reason({.usd = 0.8}, used), Reason::cost_budget);
}

TEST(Limits, NothingLeftRefusesTheFirstCall) {
  EXPECT_EQ(reason({.turns = 0}, {}), Reason::turn_budget);
  EXPECT_EQ(reason({.usd = 0}, {}), Reason::cost_budget);
  EXPECT_EQ(reason({.usd = 1}, {}), std::nullopt);
}

TEST(Limits, AnUnknownCostIsNotTakenForNone) {
  EXPECT_EQ(reason({.usd = 100}, {.turns = 1, .input_tokens = 1}), Reason::cost_budget);
}

TEST(Limits, ACallWaitsOnlyForOthersThatCouldUseUpWhatIsLeft) {
  const Usage used{.turns = 3, .input_tokens = 50, .cost_usd = 0.5};
  const Usage in_flight{.turns = 1, .output_tokens = 50, .cost_usd = 0.5};
  EXPECT_TRUE(could_use_up({.usd = 1}, used, in_flight));
  EXPECT_TRUE(could_use_up({.tokens = 100}, used, in_flight));
  EXPECT_FALSE(could_use_up({.turns = 4, .tokens = 101, .usd = 1.01}, used, in_flight));
  EXPECT_FALSE(could_use_up({.usd = 0.1}, used, {}));
}

}  // namespace
}  // namespace troupe::gateway
