#include "app/cli/live_steps.hpp"

#include <fmt/core.h>

#include "app/cli/output.hpp"
#include "app/cli/text/step_text.hpp"
#include "app/text/text.hpp"

namespace troupe::cli {
namespace {

constexpr auto read_interval = std::chrono::milliseconds(250);
constexpr std::size_t max_steps_at_once = 40;
constexpr std::size_t max_error_bytes_told = 1500;

}  // namespace

void LiveSteps::tell_new(const RunRecord& run, bool is_first_poll) {
  const auto now = std::chrono::steady_clock::now();
  for (const auto& attempt : run.attempts) {
    auto& position = positions_[{run.id, attempt.number}];
    const bool is_over = attempt.state != RunState::running;
    if (!position.is_over && !(is_over && is_first_poll) &&
        (is_over || now >= position.next_read)) {
      position.next_read = now + read_interval;
      tell_page(run, attempt.number, position);
    }
    position.is_over = is_over;
  }
}

// Steps are only progress. Those that cannot be read, or come too fast, must not hold up the wait.
void LiveSteps::tell_page(const RunRecord& run, int attempt, Position& position) {
  auto page = records_.transcript(run, {attempt, position.offset});
  const bool is_behind = page && page->more;
  if (is_behind) {
    page = records_.transcript(run, {.attempt = attempt, .tail = true});
  }
  if (!page) {
    return;
  }
  position.offset = page->next;
  auto& steps = page->steps;
  if (is_behind || steps.size() > max_steps_at_once) {
    tell(fmt::format("  … `troupe transcript {}` has the steps that are left out", run.id.text));
    steps.erase(steps.begin(),
                steps.end() - std::min<std::ptrdiff_t>(std::ssize(steps), max_steps_at_once));
  }
  tell(brief_steps_text(steps, terminal_width(STDERR_FILENO)));
}

void tell_last_errors(Records& records, const RunRecord& run) {
  if (!has_ended(run.state) || run.state == RunState::completed || run.state == RunState::skipped ||
      run.attempts.empty()) {
    return;
  }
  const auto page = records.transcript(run, {.tail = true}).value_or(Transcript{});
  const auto errors = console::tail_of(page.errors, max_error_bytes_told);
  // The verdict of an agent that has crashed quotes these lines already.
  if (run.verdict.value_or(Verdict{}).message.find(console::trimmed(errors)) == std::string::npos) {
    tell(fmt::format("standard error ends with:\n{}", errors));
  }
}

}  // namespace troupe::cli
