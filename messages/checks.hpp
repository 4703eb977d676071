#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/ids.hpp"
#include "messages/names.hpp"

// Troupe runs a project's check by itself, so that a reviewer need not take the agent's word.
namespace troupe {

// A CheckTarget says which files the check runs on.
enum class CheckTarget : std::uint8_t {
  result,      // These are the files as they would be published.
  base,        // These are the files that the family started from.
  tests_only,  // This is the base, with only those of the changes that are test files.
};

constexpr auto names(CheckTarget /*tag*/) {
  using enum CheckTarget;
  return name_table<CheckTarget>({{result, "result"}, {base, "base"}, {tests_only, "testsOnly"}});
}

enum class CheckResult : std::uint8_t { passed, failed };

constexpr auto names(CheckResult /*tag*/) {
  return name_table<CheckResult>(
      {{CheckResult::passed, "passed"}, {CheckResult::failed, "failed"}});
}

// A CheckedChange is what the changes under a check mean for its proof.
struct CheckedChange {
  bool has_tests = false;  // Test files were added or edited.
  bool has_other_files = false;
  bool has_merge = false;  // The change merges a branch, whose files the other members leave out.
  std::vector<std::string> deleted_tests;
  std::vector<std::string> check_files;  // These changed files decide what the check runs.

  [[nodiscard]] bool is_empty() const {
    return !has_tests && !has_other_files && !has_merge && deleted_tests.empty();
  }
};

// A CheckRun is what one run of the check found out before its command started.
struct CheckRun {
  std::string command;                  // It is empty if the project has no check.
  std::optional<CheckedChange> change;  // Only a check of the result has this.
  bool is_remembered = false;           // The result is that of an earlier run on the same commit.
};

struct CheckRecord {
  std::string command;
  CheckedChange change;
  std::optional<CheckResult> base;
  std::optional<CheckResult> tests_only;
  std::optional<CheckResult> result;
  bool has_tried_base = false;
  std::optional<AttemptId> failure;  // This attempt has the log of the check that `result` failed.
  std::vector<RunId> repairs;        // These repairs were started because the check failed.
};

// Says in one sentence what the results show, and no more. It is empty unless `result` passed.
std::string what_checks_show(const CheckRecord& checks);

}  // namespace troupe
