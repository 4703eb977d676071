#include "actors/loop/loop_rules.hpp"

#include <gmock/gmock.h>

#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* clean = R"({"blockers": []})";
constexpr const char* leak = R"({"blockers": ["it leaks"]})";

// Plays the store's part, and takes a Loop from step to step.
class NextStep : public ScratchProject {
 protected:
  void begin(const std::string& settings, const std::string& kind = "change") {
    config = load("loop: {rules: [{on: change, run: [review, security]}], " + settings + '}');
    family.declared = {{.kind = kind}};
    advance("");
  }

  void end_awaited(const std::string& report, RunState state = RunState::completed) {
    family.awaited.value().state = state;
    advance(report);
  }

  [[nodiscard]] const LoopRecord& loop() const { return family.loop.value(); }

  Config config;
  ParentRun family{.attempt = {{"root"}, 1},
                   .lineage = {.root = {"root"}},
                   .spec = {.driver = "generic-shell", .when = "true"}};
  std::vector<std::string> started;  // The prompt of each pass, or "repair".
  RunSpec latest;

 private:
  void advance(const std::string& report) {
    const auto [root_id, after, record, next] = next_step(family, report, config);
    family.loop = record;
    family.awaited.reset();
    if (next) {
      started.push_back(next->lineage.prompt.value_or("repair"));
      latest = next->spec;
      auto& awaited = family.awaited.emplace();
      awaited.id = next->id;
      awaited.lineage = next->lineage;
    }
  }
};

TEST_F(NextStep, CleanPassesRunInOrderAndPass) {
  begin("repairs: 1");
  EXPECT_FALSE(latest.when);
  for (int pass = 0; pass < 3; ++pass) {
    end_awaited(clean);
  }
  EXPECT_THAT(started, ElementsAre("review", "review", "security"));
  EXPECT_EQ(loop().state, LoopState::passed);
}

TEST_F(NextStep, AKindWithoutARuleStartsNothing) {
  begin("repairs: 0", "typo");
  EXPECT_TRUE(started.empty());
  EXPECT_EQ(loop().state, LoopState::no_match);
}

TEST_F(NextStep, AGateThatLostTheOperatorsKindIsIncomplete) {
  family.spec.loop = {"removed"};
  begin("continueOnError: false", "removed");
  EXPECT_EQ(loop().state, LoopState::incomplete);
}

TEST_F(NextStep, WithoutAGateABlockerLetsTheChainGoOn) {
  begin("repairs: 0");
  end_awaited(leak);
  end_awaited(clean);
  end_awaited(clean);
  EXPECT_EQ(loop().state, LoopState::findings);
}

TEST_F(NextStep, AGateStopsAfterThePromptThatDidNotPass) {
  begin("continueOnError: false");
  end_awaited(leak);
  end_awaited(clean);
  EXPECT_THAT(started, ElementsAre("review", "review"));
  EXPECT_EQ(loop().state, LoopState::blocked);
}

TEST_F(NextStep, APassThatFailsOrGivesNoVerdictDoesNotPassAndGetsNoRepair) {
  begin("continueOnError: false, repairs: 1");
  end_awaited(clean, RunState::failed);
  end_awaited("Looks fine to me.");
  EXPECT_EQ(loop().state, LoopState::blocked);
  EXPECT_EQ(loop().message, "nothing was reviewed");
}

TEST_F(NextStep, ARepairGetsEachBlockerOnceAndTheChainStartsOver) {
  begin("continueOnError: false, repairs: 1");
  end_awaited(leak);
  end_awaited(leak);
  EXPECT_THAT(latest.task, testing::EndsWith("\n\n- (review) it leaks\n"));
  end_awaited("");
  end_awaited(leak);
  end_awaited(clean);
  EXPECT_THAT(started, ElementsAre("review", "review", "repair", "review", "review"));
  EXPECT_EQ(loop().state, LoopState::blocked);
}

TEST_F(NextStep, ARepairThatFailsEndsTheLoop) {
  begin("continueOnError: false, repairs: 2");
  end_awaited(leak);
  end_awaited(clean);
  end_awaited("", RunState::timed_out);
  EXPECT_EQ(loop().state, LoopState::blocked);
  EXPECT_THAT(loop().message, HasSubstr("ended as timed_out"));
}

TEST_F(NextStep, AReloadDoesNotChangeAChainThatHasBegun) {
  begin("repairs: 0");
  config = load("loop: {rules: [{on: change, run: [qa]}]}");
  end_awaited(clean);
  end_awaited(clean);
  EXPECT_THAT(started, ElementsAre("review", "review", "security"));
}

}  // namespace
}  // namespace troupe
