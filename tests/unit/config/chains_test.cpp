#include <gmock/gmock.h>

#include "actors/loop/pass_verdict.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using testing::ElementsAre;

using Chains = ScratchProject;

std::vector<std::string> chain_of(const Config& config, const std::string& kind) {
  std::vector<std::string> steps;
  for (const auto& prompt : config.loop.chain_for({kind})) {
    steps.push_back(prompt.id + '*' + std::to_string(prompt.passes));
  }
  return steps;
}

TEST_F(Chains, HaveCautiousDefaults) {
  const auto config = load("");
  EXPECT_EQ(config.chain.max_per_run, 2);
  EXPECT_EQ(config.chain.max_depth, 1);
  EXPECT_TRUE(config.dispatch.roots.empty());
  EXPECT_EQ(config.dispatch.per_hour, 3);
  EXPECT_FALSE(config.loop.gate);
  EXPECT_EQ(config.loop.repairs, 0);
  EXPECT_THAT(chain_of(config, "major-change"),
              ElementsAre("review*2", "code-quality*1", "security*1"));
  EXPECT_THAT(chain_of(config, "ui-flow"), ElementsAre("qa*1", "ux*1"));
}

TEST_F(Chains, TakeTheirLimitsFromTheConfig) {
  write("work/file", "");
  const auto config = load(
      "chain: {maxPerRun: 0, maxDepth: 3}\ndispatch: {roots: [work/], perHour: 9}\n"
      "loop: {continueOnError: false, repairs: 2}");
  EXPECT_EQ(config.chain.max_per_run, 0);
  EXPECT_EQ(config.chain.max_depth, 3);
  EXPECT_THAT(config.dispatch.roots, ElementsAre(root / "work"));
  EXPECT_FALSE(config.named_paths.contains(root / "work"));
  EXPECT_EQ(config.dispatch.per_hour, 9);
  EXPECT_TRUE(config.loop.gate);
  EXPECT_EQ(config.loop.repairs, 2);
}

TEST_F(Chains, ABuiltInPromptAsksForAVerdictButHoldsNone) {
  for (const auto& [id, prompt] : load("").loop.prompts) {
    SCOPED_TRACE(id);
    EXPECT_TRUE(prompt.text.starts_with("# "));
    expect_part(prompt.text, R"({"blockers": [...]})");
    EXPECT_FALSE(find_blockers(prompt.text));
  }
}

TEST_F(Chains, RulesReplaceTheDefaultsAndAllContribute) {
  const auto config =
      load("loop: {rules: [{on: a, run: [ux, qa]}, {on: [b, a], run: [review, ux]}]}");
  EXPECT_THAT(chain_of(config, "a"), ElementsAre("ux*1", "qa*1", "review*2"));
  EXPECT_THAT(config.loop.kinds(), ElementsAre("a", "b"));
  EXPECT_TRUE(load("loop: {rules: []}").loop.rules.empty());
}

TEST_F(Chains, PromptsAreAddedOrChanged) {
  write("licence.md", "\ufeffCheck the\r\nlicence.");
  const auto config = load(R"(loop:
  rules: [{on: a, run: [licence, review, qa]}]
  prompts:
    licence: {file: licence.md, driver: generic-shell, executable: ./check, model: openai/new}
    review: {text: Look twice.}
    qa: {passes: 3})");
  EXPECT_THAT(chain_of(config, "a"), ElementsAre("licence*1", "review*2", "qa*3"));
  const auto& licence = config.loop.prompts.at("licence");
  EXPECT_EQ(licence.text, "Check the\nlicence.");
  EXPECT_EQ(licence.driver, "generic-shell");
  EXPECT_EQ(licence.executable, root / "check");
  EXPECT_EQ(licence.model, (ModelRef{"openai", "new"}));
  EXPECT_EQ(config.loop.prompts.at("review").text, "Look twice.");
  EXPECT_EQ(config.loop.prompts.at("qa").text, load("").loop.prompts.at("qa").text);
  EXPECT_THAT(config.named_paths, testing::IsSupersetOf({root / "licence.md", root / "check"}));
}

TEST_F(Chains, MistakesAreExplained) {
  write("blank.md", " \n");
  write("latin.md", "one\ncaf\xe9");
  write("long.md", std::string(300'000, 'x'));
  expect_problems({
      {"chain: {maxDepth: -1}", "chain.maxDepth must be a whole number from 0 to 20"},
      {"chain: {maxPerRun: 201}", "from 0 to 200"},
      {"dispatch: {roots: [missing]}", "dispatch.roots[0] must be a folder that exists"},
      {"dispatch: {perhour: 1}", R"(did you mean "perHour")"},
      {"loop: {repairs: 11}", "from 0 to 10"},
      {"loop:\n  rules:\n    - {on: a, run: [reveiw]}",
       R"(:3: loop.rules[0].run[0] cannot be "reveiw"; did you mean "review")"},
      {"loop: {rules: [{run: [qa]}]}", "loop.rules[0].on is missing"},
      {"loop: {rules: [{on: a, run: []}]}", "loop.rules[0].run is empty"},
      {"loop: {rules: [{on: 'a, b', run: [qa]}]}", "loop.rules[0].on must be 1 to 128 of"},
      {"defaults: {loop: [big change]}", "defaults.loop[0] must be 1 to 128 of"},
      {"loop: {prompts: {a/b: {text: x}}}", "cannot be a prompt's id"},
      {"loop: {prompts: {mine: }}", "loop.prompts.mine is missing"},
      {"loop: {prompts: {mine: {passes: 2}}}", "loop.prompts.mine is not built in"},
      {"loop: {prompts: {qa: {passes: 0}}}", "from 1 to 20"},
      {"loop: {prompts: {qa: {file: blank.md, text: x}}}", "text cannot be set beside file"},
      {"loop: {prompts: {qa: {file: missing.md}}}", "which does not exist"},
      {"loop: {prompts: {qa: {file: blank.md}}}", "loop.prompts.qa.file is empty"},
      {"loop: {prompts: {qa: {file: latin.md}}}", "latin.md:2: the text is not valid UTF-8"},
      {"loop: {prompts: {qa: {file: long.md}}}", "longer than 256 KiB"},
      {"loop: {prompts: {qa: {driver: pie}}}", R"(the driver "pie" is unknown)"},
      {"loop: {prompts: {qa: {model: openai/}}}", "must be MODEL or PROVIDER/MODEL"},
  });
}

TEST_F(Chains, AModelNeedsAPriceWhereACapIsCertain) {
  const std::string unpriced = "\nloop: {prompts: {qa: {model: openai/new}}}";
  const std::string priced = "\nloop: {prompts: {qa: {model: anthropic/claude-sonnet-5}}}";
  EXPECT_EQ(problems(unpriced), "");
  for (const std::string cap : {"defaults: {maxCostUsd: 1}", "budgets: {weekly: {usd: 9}}"}) {
    expect_part(problems(cap + unpriced), "loop.prompts.qa.model has no price");
    EXPECT_EQ(problems(cap + priced), "");
  }
}

}  // namespace
}  // namespace troupe
