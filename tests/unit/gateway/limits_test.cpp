#include "drivers/agents/gateway/rules/limits.hpp"

#include <gmock/gmock.h>

#include "drivers/agents/gateway/rules/rate_limits.hpp"

namespace troupe::gateway {
namespace {

using namespace std::chrono_literals;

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

Duration delay(const Headers& headers, int earlier_waits = 0) {
  return retry_delay(headers, earlier_waits, Instant(784'111'777s));  // 6 Nov 1994 08:49:37
}

TEST(RetryDelay, IsWhatTheProviderAsks) {
  EXPECT_EQ(delay({{"retry-after", "7"}}), 7s);
  EXPECT_EQ(delay({{"retry-after", "1.5"}}), 1500ms);
  EXPECT_EQ(delay({{"retry-after", "7"}, {"retry-after-ms", "250"}}), 250ms);
  EXPECT_EQ(delay({{"retry-after", "Sun, 06 Nov 1994 08:50:00 GMT"}}), 23s);
}

TEST(RetryDelay, BacksOffWithoutUsableAdvice) {
  for (const auto* value : {"", "soon", "-1", "nan", "Sun, 06 Nov 1994 08:00:00 GMT"}) {
    EXPECT_EQ(delay({{"retry-after", value}}), 1s) << value;
  }
  EXPECT_EQ(delay({}, 3), 8s);
  EXPECT_EQ(delay({}, 1000), 30s);
}

TEST(RetryDelay, IsBounded) {
  EXPECT_EQ(delay({{"retry-after", "0"}}), 100ms);
  EXPECT_EQ(delay({{"retry-after", "0"}}, 10), 3s);
  EXPECT_EQ(delay({{"retry-after", "1e300"}}), 24h);
}

TEST(Quota, IsToldFromARateLimit) {
  EXPECT_TRUE(exhausted_quota(429, R"({"error": {"type": "insufficient_quota"}})"));
  EXPECT_TRUE(exhausted_quota(429, R"({"error": {"code": "project_spend_limit_exceeded"}})"));
  EXPECT_TRUE(exhausted_quota(
      429, R"({"error": {"details": {"error_code": "enforced_spend_limit_reached"}}})"));
  EXPECT_THAT(exhausted_quota(400, R"({"error": {"message": "Your credit balance is too low"}})"),
              testing::Optional(testing::EndsWith("too low")));
  EXPECT_TRUE(exhausted_quota(402, ""));
  EXPECT_FALSE(exhausted_quota(429, R"({"error": {"type": "rate_limit_error", "code": 429}})"));
  EXPECT_FALSE(exhausted_quota(429, R"({"error": "insufficient"})"));
  EXPECT_FALSE(exhausted_quota(429, "<html>"));
}

}  // namespace
}  // namespace troupe::gateway
