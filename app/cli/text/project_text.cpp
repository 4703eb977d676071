#include "app/cli/text/project_text.hpp"

#include <fmt/core.h>

#include "app/api/run_rules.hpp"
#include "app/cli/text/table.hpp"
#include "drivers/posix/printable.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

std::string quoted_log(const std::string& log) {
  std::string text;
  for (const auto& line :
       log.empty() ? std::vector<std::string_view>{} : reading::split(log, '\n')) {
    text += "  | " + printable_line(std::string(line)) + '\n';
  }
  return text;
}

}  // namespace

// The cause of a failure that has refused the run is in that run's own message too.
std::string setup_text(const RunRecord& run) {
  if (!run.setup) {
    return "";
  }
  const auto& setup = *run.setup;
  const bool is_told = run.verdict && run.verdict->reason == Reason::setup_failed;
  return printable_line(fmt::format("set-up: {}: {}", name_of(setup.state), setup.command)) + '\n' +
         (setup.rerun
              ? fmt::format("  again, for this run's own files: {}\n", name_of(*setup.rerun))
              : "") +
         (setup.message.empty() || is_told
              ? ""
              : "  " +
                    printable_line(setup.message.substr(0, setup.message.find(before_setup_log))) +
                    '\n') +
         quoted_log(parts_of_failure(setup.message).log) +
         (setup.log.empty() ? "" : list_line("log", {setup.log})) +
         list_line("hosts", setup.hosts) +
         list_line("dropped, since they held a secret", setup.dropped);
}

std::string checks_text(const RunRecord& run) {
  if (!run.checks) {
    return "";
  }
  const auto& checks = *run.checks;
  const auto conclusion =
      is_blocked_by_check(run) ? "blocked: " + run.loop.value().message : what_checks_show(checks);
  return printable_line(fmt::format("check: {}: {}", results_text(checks), checks.command)) + '\n' +
         (conclusion.empty() ? "" : "  " + printable_line(conclusion) + '\n') +
         (checks.failure ? fmt::format("  see `troupe logs {}`\n", checks.failure->run.text) : "") +
         list_line("deleted test files", checks.change.deleted_tests) +
         list_line("changes to what the check runs", checks.change.check_files);
}

}  // namespace troupe
