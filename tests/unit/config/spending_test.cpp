#include "config/run_request.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

class Spending : public ScratchProject {
 protected:
  // Returns what is wrong with a run, which must be the same in a rule and in a request.
  [[nodiscard]] std::string objection(const std::string& settings, const std::string& keys) const {
    const auto run = R"({"driver": "pi", "command": "go", )" + keys + '}';
    const auto said = problems_of(read_run_requests(run, load(settings)));
    const auto in_rule = problems(
        settings + "\ntriggers: [{on: {type: cron, id: n, pattern: '@daily'}, run: " + run + "}]");
    EXPECT_EQ(in_rule.empty(), said.empty()) << in_rule;
    expect_part(in_rule, said.substr(std::min(said.find("maxCostUsd"), said.size())));
    return said;
  }

  const std::string priced = R"("model": "anthropic/claude-sonnet-5")";
};

TEST_F(Spending, DailyStartsStayAt25UntilTheyAreSet) {
  EXPECT_EQ(load("").budgets.at(Window::daily).starts, 25);
  const auto budgets = load("budgets: {daily: {usd: 2.5}, monthly: {starts: 90}}").budgets;
  EXPECT_EQ(budgets.at(Window::daily).starts, std::nullopt);
  EXPECT_EQ(load("budgets: {weekly: {usd: 9}}").budgets.at(Window::daily).starts, 25);
  EXPECT_EQ(budgets.at(Window::daily).usd, 2.5);
  EXPECT_EQ(budgets.at(Window::monthly).starts, 90);
  EXPECT_FALSE(budgets.contains(Window::weekly));
  EXPECT_EQ(load("budgets: {daily: {starts: 0}}").budgets.at(Window::daily).starts, 0);
}

TEST_F(Spending, ListedPricesAreOverriddenModelByModel) {
  const auto config = load(
      "providers: {anthropic: {models: {claude-opus-5: {input: 1, output: 2}, claude-fable-5: "
      "{}}}}");
  const auto& models = config.providers.at("anthropic").models;
  EXPECT_EQ(models.at("claude-opus-5").price.value().output, 2);
  EXPECT_EQ(models.at("claude-sonnet-5").price.value().output, 10);
  EXPECT_FALSE(models.contains("claude-fable-5"));
}

TEST_F(Spending, NoListedTokenIsFree) {
  for (const auto& [name, provider] : load("").providers) {
    EXPECT_FALSE(provider.models.empty()) << name;
    for (const auto& [id, model] : provider.models) {
      const auto price = model.price.value_or(Price{});
      EXPECT_GT(price.input * price.output * price.cache_read * price.cache_write, 0) << id;
    }
  }
}

TEST_F(Spending, ACapNeedsAPrice) {
  EXPECT_EQ(objection("", priced + R"(, "maxCostUsd": 1)"), "");
  EXPECT_EQ(objection("", R"("maxCostUsd": 1)"), "");
  expect_part(objection("", R"("model": "openai/new", "maxCostUsd": 1)"),
              R"("new" has no price; give it one under providers.openai.models)");
  expect_part(objection("", R"("model": "anthropic/claude-sonet-5", "maxCostUsd": 1)"),
              R"(did you mean "claude-sonnet-5"?)");
  expect_part(objection("defaults: {maxCostUsd: 1}", R"("model": "bare")"), "PROVIDER/MODEL");
}

TEST_F(Spending, ADollarBudgetNeedsACapThatFits) {
  const std::string budgets = "budgets: {daily: {usd: 5}, weekly: {usd: 3}}";
  EXPECT_EQ(objection(budgets, priced + R"(, "maxCostUsd": 3)"), "");
  EXPECT_EQ(objection(budgets + "\ndefaults: {maxCostUsd: 1}", priced), "");
  EXPECT_EQ(objection(budgets, R"("model": "unmetered")"), "");
  expect_part(objection(budgets, priced), "maxCostUsd is missing");
  expect_part(objection(budgets, priced + R"(, "maxCostUsd": 4)"), "more than budgets.weekly.usd");
}

}  // namespace
}  // namespace troupe
