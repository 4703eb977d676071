#include "actors/loop/check_rules.hpp"

#include <gmock/gmock.h>

namespace troupe {
namespace {

using enum CheckTarget;
using testing::HasSubstr;

constexpr auto green = Reason::check_passed;
constexpr auto red = Reason::check_failed;

class CheckRules : public testing::Test {
 protected:
  CheckStep after(CheckTarget target, Reason reason, RunState state = RunState::completed) {
    RunRecord run{.id = {"check"}, .state = state, .verdict = Verdict{state, reason, "why"}};
    run.lineage.prompt = name_of(target);
    return after_check(checks, run, 1);
  }

  static std::string cause_of(const CheckStep& step) {
    return std::get<BlockedByCheck>(step).cause;
  }

  CheckRecord checks{.change = {.has_tests = true, .has_other_files = true}};
};

TEST_F(CheckRules, APassingChangeIsComparedWithItsBaseAndItsTests) {
  EXPECT_EQ(std::get<CheckTarget>(after(result, green)), base);
  EXPECT_EQ(std::get<CheckTarget>(after(base, green)), tests_only);
  EXPECT_TRUE(std::holds_alternative<CheckHolds>(after(tests_only, red)));
  EXPECT_THAT(what_checks_show(checks), HasSubstr("the new tests fail without this change"));
}

TEST_F(CheckRules, TestsProveNothingWhereTheBaseFailsOrIsUnknown) {
  for (const auto reason : {red, Reason::memory_limit}) {
    after(result, green);
    after(base, reason);
    after(tests_only, red);
    EXPECT_THAT(what_checks_show(checks), testing::Not(HasSubstr("new tests")));
  }
}

TEST_F(CheckRules, AChangeOfOnlyTestsOrOfNoneNeedsNoThirdRun) {
  checks.change.has_other_files = false;
  after(result, green);
  EXPECT_TRUE(std::holds_alternative<CheckHolds>(after(base, green)));
  EXPECT_EQ(checks.tests_only, CheckResult::passed);
  checks.change = {.has_other_files = true};
  EXPECT_TRUE(std::holds_alternative<CheckHolds>(after(result, green)));
  EXPECT_EQ(checks.tests_only, std::nullopt);
}

TEST_F(CheckRules, AFailureIsRepairedAsOftenAsAllowedAndTheBaseRunsOnce) {
  after(result, red);
  EXPECT_TRUE(std::holds_alternative<RepairCheck>(after(base, green)));
  checks.repairs.push_back({"repair"});
  EXPECT_EQ(cause_of(after(result, red)), "the check still fails after 1 repair");
}

TEST_F(CheckRules, NoRepairIsPaidForUnlessTheBaseIsKnownToPass) {
  for (const auto reason : {red, Reason::keeper_lost}) {
    checks.has_tried_base = false;
    after(result, red);
    EXPECT_THAT(cause_of(after(base, reason)), HasSubstr("nothing is proven"));
  }
  EXPECT_THAT(cause_of(after(result, Reason::setup_failed, RunState::refused)),
              HasSubstr("could not be run: why"));
  EXPECT_EQ(checks.result, std::nullopt);
}

TEST_F(CheckRules, ChangesThatWouldNotBeDeliveredAreNotChecked) {
  EXPECT_TRUE(std::holds_alternative<NothingToCheck>(
      after(result, Reason::nothing_to_do, RunState::skipped)));
}

}  // namespace
}  // namespace troupe
