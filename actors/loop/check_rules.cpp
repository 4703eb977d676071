#include "actors/loop/check_rules.hpp"

#include <fmt/core.h>

namespace troupe {
namespace {

std::optional<CheckResult> result_of(const Verdict& verdict) {
  if (verdict.reason == Reason::check_passed) {
    return CheckResult::passed;
  }
  return verdict.reason == Reason::check_failed ? std::optional(CheckResult::failed) : std::nullopt;
}

// A repair is paid for only where the change is known to be the cause of the failure.
CheckStep after_failure(const CheckRecord& checks, int max_repairs) {
  const auto repairs = std::ssize(checks.repairs);
  if (checks.base != CheckResult::passed) {
    return BlockedByCheck{
        checks.base
            ? "nothing is proven, since the check also fails without the change"
            : "nothing is proven, since the check fails, and could not be run without the change"};
  }
  if (repairs < max_repairs) {
    return RepairCheck{};
  }
  return BlockedByCheck{repairs == 0 ? "the check fails"
                                     : fmt::format("the check still fails after {} repair{}",
                                                   repairs, repairs == 1 ? "" : "s")};
}

// A change that has only test files is its own test-only version, so that needs no run. After a
// merge, the tests could fail on the base for want of the merged work.
CheckStep after_success(CheckRecord& checks) {
  if (checks.change.has_merge) {
    return CheckHolds{};
  }
  if (checks.change.has_tests && checks.change.has_other_files) {
    return CheckTarget::tests_only;
  }
  checks.tests_only = checks.change.has_tests ? checks.result : std::nullopt;
  return CheckHolds{};
}

}  // namespace

CheckStep after_check(CheckRecord& checks, const RunRecord& run, int max_repairs) {
  const auto verdict = run.verdict.value_or(Verdict{});
  const auto target = from_name<CheckTarget>(run.lineage.prompt.value_or(""));
  if (target == CheckTarget::tests_only) {
    checks.tests_only = result_of(verdict);
    return CheckHolds{};
  }
  if (target == CheckTarget::base) {
    checks.base = result_of(verdict);
    checks.has_tried_base = true;
  } else if (run.state == RunState::skipped) {
    return NothingToCheck{};
  } else {
    checks.result = result_of(verdict);
  }
  if (!checks.result) {
    return BlockedByCheck{"nothing is proven, since the check could not be run: " +
                          (verdict.message.empty() ? std::string(name_of(run.state))
                                                   : parts_of_failure(verdict.message).cause)};
  }
  if (target == CheckTarget::result && checks.result == CheckResult::failed) {
    checks.failure = {run.id, static_cast<int>(run.attempts.size())};
  }
  if (!checks.has_tried_base) {
    return CheckTarget::base;
  }
  return checks.result == CheckResult::passed ? after_success(checks)
                                              : after_failure(checks, max_repairs);
}

}  // namespace troupe
