#include <gtest/gtest.h>

#include "helpers/gateway/rules/reply_reader.hpp"

namespace troupe::gateway {
namespace {

using enum ModelApi;

constexpr Price price{.input = 2, .output = 10, .cache_read = 0.2, .cache_write = 2.5};
constexpr double listed = 0.3;

Usage bill(const std::string& reply, ModelApi api = openai_chat,
           const std::optional<Price>& known = price) {
  ReplyReader reader(api, {});
  reader.feed(reply);
  return priced(reader.usage(), reader.billing(), known);
}

// Makes a reply whose tokens cost `listed`, with more members in its usage and beside that.
std::string reply(const std::string& in_usage, const std::string& beside = "") {
  return "{" + beside + R"("usage": {)" + in_usage +
         R"("input_tokens": 100000, "output_tokens": 10000}})";
}

void expect_exactly(const Usage& usage, double usd) {
  EXPECT_NEAR(usage.cost_usd.value_or(-1), usd, 1e-9);
  EXPECT_FALSE(usage.estimated);
}

void expect_estimate(const Usage& usage, double usd) {
  EXPECT_NEAR(usage.cost_usd.value_or(-1), usd, 1e-9);
  EXPECT_TRUE(usage.estimated);
}

TEST(Pricing, AStatedCostIsTheCost) {
  expect_exactly(bill(reply(R"("cost": 0.7,)")), 0.7);
  expect_exactly(bill(reply(R"("cost": 0,)")), 0);
  expect_exactly(bill(reply(R"("cost": 0.7,)"), openai_chat, std::nullopt), 0.7);
  expect_exactly(bill(reply(R"("cost_in_usd_ticks": 7000000000,)")), 0.7);
  expect_exactly(bill(reply(R"("cost": -1, "cost_in_usd_ticks": null,)")), listed);
}

TEST(Pricing, WithOnesOwnKeyTheRoutersCostIsOnlyItsFee) {
  const std::string upstream = R"("cost_details": {"upstream_inference_cost": 0.5},)";
  expect_exactly(bill(reply(R"("cost": 0.02, "is_byok": true,)" + upstream)), 0.52);
  expect_exactly(bill(reply(R"("cost": 0.5, "is_byok": false,)" + upstream)), 0.5);
  expect_estimate(bill(reply(R"("cost": 0.02, "is_byok": true,)")), listed + 0.02);
  EXPECT_EQ(bill(reply(R"("cost": 0, "is_byok": true,)"), openai_chat, std::nullopt).cost_usd,
            std::nullopt);
}

TEST(Pricing, ATierIsPricedAtItsHighest) {
  const auto at = [](const std::string& tier) {
    return bill(reply("", R"("service_tier": )" + tier + ","));
  };
  expect_exactly(at(R"("default")"), listed);
  expect_exactly(at("null"), listed);
  expect_estimate(at(R"("flex")"), listed);
  expect_estimate(at(R"("priority")"), 2.5 * listed);
  expect_estimate(at(R"("not_yet_invented")"), 6 * listed);
}

TEST(Pricing, TheTierOfAStreamIsItsLast) {
  const auto event = [](const std::string& type, const std::string& response) {
    return R"(data: {"type": ")" + type + R"(", "response": )" + response + "}\n\n";
  };
  expect_exactly(bill(event("response.created", R"({"service_tier": "priority"})") +
                          event("response.completed", reply("", R"("service_tier": "default",)")),
                      openai_responses),
                 listed);
}

TEST(Pricing, AnthropicsRegionSpeedAndSearchesCount) {
  const auto with = [](const std::string& members) {
    return bill(reply(members), anthropic_messages);
  };
  expect_exactly(
      with(R"("inference_geo": "global", "service_tier": "standard", "speed": "standard",)"),
      listed);
  expect_exactly(with(R"("inference_geo": "us",)"), 1.1 * listed);
  expect_estimate(with(R"("speed": "fast", "service_tier": "standard",)"), 6 * listed);
  expect_exactly(with(R"("server_tool_use": {"web_search_requests": 3},)"), listed + 0.03);
}

TEST(Pricing, TheCacheForAnHourCostsTwiceTheInput) {
  const auto written = [](int in_all, int for_an_hour) {
    return bill(R"({"usage": {"cache_creation_input_tokens": )" + std::to_string(in_all) +
                    R"(, "cache_creation": {"ephemeral_1h_input_tokens": )" +
                    std::to_string(for_an_hour) + "}}}",
                anthropic_messages);
  };
  expect_exactly(written(100'000, 0), 0.25);
  expect_exactly(written(100'000, 100'000), 0.40);
  expect_exactly(written(200'000, 100'000), 0.65);
}

TEST(Pricing, EachToolOfTheResponsesApiCountsOnce) {
  const std::string item = R"("item": {"type": "web_search_call"}})";
  const std::string search = R"(data: {"type": "response.output_item.added", )" + item + "\n\n" +
                             R"(data: {"type": "response.output_item.done", )" + item + "\n\n";
  const auto whole =
      reply("", R"("output": [{"type": "web_search_call"}, {"type": "web_search_call"}],)");
  const auto end = R"(data: {"type": "response.completed", "response": )" + whole + "}\n\n";
  expect_estimate(bill(search + search + end, openai_responses), listed + 0.05);
  expect_estimate(bill(whole, openai_responses), listed + 0.05);
}

TEST(Pricing, TheCeilingTakesEveryByteForATokenAtTheDearerPrice) {
  expect_exactly(ceiling_of({.request_bytes = 95'000, .max_output_tokens = 1000}, price, 2), 0.52);
  EXPECT_DOUBLE_EQ(markup_of(bill(reply(R"("cost": 0.6,)")), price), 2);
  EXPECT_DOUBLE_EQ(markup_of(bill(reply(R"("cost": 0,)")), price), 1);
}

}  // namespace
}  // namespace troupe::gateway
