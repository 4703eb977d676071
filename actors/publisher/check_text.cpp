#include "actors/publisher/check_text.hpp"

#include <fmt/core.h>

#include "actors/publisher/markdown_parts.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

std::string result_row(const char* files, const std::optional<CheckResult>& result) {
  return result ? fmt::format("| {} | {} |\n", files, name_of(*result)) : "";
}

std::string result_table(const CheckRecord& checks) {
  return !checks.result
             ? ""
             : "| Troupe ran it on | Result |\n|---|---|\n" +
                   result_row("The base, without this change", checks.base) +
                   result_row("The base, with only this change's test files", checks.tests_only) +
                   result_row("This change", checks.result) + '\n';
}

}  // namespace

std::string check_text(const RunRecord& root, PostedIn place) {
  constexpr std::size_t max_command_bytes = 200;
  const bool is_blocked = is_blocked_by_check(root);
  if (!root.checks || (!root.checks->result && !is_blocked)) {
    return "";
  }
  const auto& checks = *root.checks;
  const auto command = on_one_line(start_of(checks.command, max_command_bytes));
  const auto conclusion = is_blocked
                              ? line_of("This is held back: ", root.loop.value().message, place)
                              : what_checks_show(checks) + '\n';
  return line_of("**Check:** ", command.empty() ? "not run" : as_code(command), place) + '\n' +
         result_table(checks) + conclusion + '\n' +
         list_of_names("**Deleted test files:**", checks.change.deleted_tests, place) +
         list_of_names("**This change touches what the check runs:**", checks.change.check_files,
                       place);
}

}  // namespace troupe
