#include "messages/checks.hpp"

namespace troupe {

std::string what_checks_show(const CheckRecord& checks) {
  using enum CheckResult;
  if (checks.result != passed) {
    return "";
  }
  if (checks.change.has_merge) {
    return "The check passes. This change merges a branch, so the base cannot show what it fixes.";
  }
  if (checks.base == failed) {
    return "Troupe saw that the check fails without this change and passes with it.";
  }
  if (checks.base == passed && checks.tests_only == failed) {
    return "Troupe saw that the new tests fail without this change and pass with it.";
  }
  if (checks.change.has_tests && !checks.change.has_other_files) {
    return "The check passes, and this change has only test files.";
  }
  if (checks.tests_only == passed) {
    return "The new tests also pass without this change, so they do not prove it.";
  }
  return checks.change.has_tests ? "The check passes, but it could not be compared with the base."
                                 : "The check passes, but this change adds or edits no test file.";
}

}  // namespace troupe
