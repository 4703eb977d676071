#include <algorithm>
#include <map>

#include <gmock/gmock.h>

#include "config/run_request.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SetupBlocks : public ScratchProject {
 protected:
  [[nodiscard]] Loaded<RunRequests> request(const std::string& json) const {
    const auto config = load(
        "defaults:\n  setup: {run: npm ci, env: {A: {env: TOKEN}}}\n  check: {tests: t, repairs: "
        "2}");
    return read_run_requests(json, config);
  }

  [[nodiscard]] RunSpec spec(const std::string& json) const {
    return request(json).value().runs.front().spec;
  }
};

TEST_F(SetupBlocks, ARunsKeysReplaceThoseOfTheDefaultsOneByOne) {
  const auto run = spec(R"({"setup": {"maxAge": "1d"}, "check": "false"})");
  EXPECT_EQ(run.setup.value().run, "npm ci");
  EXPECT_EQ(run.setup.value().max_age, std::chrono::days(1));
  EXPECT_TRUE(run.setup.value().network.any_public);
  EXPECT_EQ(run.check.value().run, "false");
  EXPECT_THAT(run.check.value().tests, ElementsAre("t"));
  EXPECT_EQ(spec("{}").check.value().run, "auto");
}

TEST_F(SetupBlocks, EachCanBeTurnedOff) {
  for (const std::string off : {R"("none")", R"("")", "false", R"({"run": "none"})"}) {
    EXPECT_EQ(spec(R"({"setup": )" + off + '}').setup, std::nullopt) << off;
  }
}

TEST_F(SetupBlocks, ASetupsSecretsAreAmongTheNodes) {
  EXPECT_EQ(std::ranges::count(load("defaults: {setup: {env: {A: {env: TOKEN}}}}").secrets, "TOKEN",
                               &SecretRef::name),
            1);
}

TEST_F(SetupBlocks, ATrialTakesTheSettingsOfRulesThatAgreeOrOfTheNamedOne) {
  const auto rule = [](const std::string& id, const std::string& setup) {
    return "- {on: {type: cron, id: " + id +
           ", pattern: '0 3 * * *'}, run: {driver: pi, command: x, setup: " + setup + "}}\n";
  };
  const auto trial = [&](const std::string& rules, const std::string& which) {
    return read_run_requests(R"({"folder": ".", "setupOnly": )" + which + '}',
                             load("triggers:\n" + rules));
  };
  const auto agreeing = rule("a", "make") + rule("b", "make") + rule("c", "none");
  EXPECT_EQ(trial(agreeing, "true").value().runs.front().spec.setup.value().run, "make");
  const auto differing = agreeing + rule("d", "rake");
  EXPECT_THAT(describe(trial(differing, "true").error()), HasSubstr("rules a, b, d, which differ"));
  EXPECT_EQ(trial(differing, R"("d")").value().runs.front().spec.setup.value().run, "rake");
  EXPECT_THAT(describe(trial(differing, R"("e")").error()), HasSubstr("is no rule"));
}

TEST_F(SetupBlocks, AMistakeIsNamed) {
  for (const auto& [json, cause] : std::map<std::string, std::string>{
           {R"({"check": true})", "cannot be true"},
           {R"({"setup": ["npm ci", "make"]})", "join them with &&"},
           {R"({"setup": {"key": "../lock"}})", "from the top of the project"},
           {R"({"setup": {"maxage": "1d"}})", "maxAge"},
           {R"({"check": {"repairs": 11}})", "10"},
           {R"({"setup": {"env": {"A": {"command": ["id"]}}}})", "only the config can add one"},
           {R"({"setupOnly": true})", "needs a folder or a repository"}}) {
    EXPECT_THAT(describe(request(json).error()), HasSubstr(cause)) << json;
  }
}

}  // namespace
}  // namespace troupe
