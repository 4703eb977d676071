#include "actors/dispatcher/admission.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/dispatcher/budget_windows.hpp"
#include "actors/runs/taken_workspaces.hpp"

namespace troupe {
namespace {

// Says what a budget lacks for the charge. A cap that could never fit passes, and is refused later.
std::optional<std::string> shortfall(const BudgetCharge& charge, Window window,
                                     const Budget& budget, const BudgetCharge& used) {
  constexpr double rounding = 1e-9;
  if (charge.starts > 0 && budget.starts && used.starts + charge.starts > *budget.starts) {
    return fmt::format("the {} budget of {} starts is used up", name_of(window), *budget.starts);
  }
  if (charge.usd > 0 && charge.usd <= budget.usd &&
      used.usd + charge.usd > *budget.usd + rounding) {
    return fmt::format("the {} budget of ${} has no room for this run's maxCostUsd of ${}",
                       name_of(window), *budget.usd, charge.usd);
  }
  return std::nullopt;
}

// Of the budgets that have no room for the run, the hold names the one that is renewed last.
std::optional<Hold> budget_hold(const Candidate& run, const Budgets& budgets,
                                std::map<Window, BudgetCharge>& charged,
                                const cctz::time_zone& zone, Instant now) {
  std::optional<Hold> hold;
  for (const auto& [window, budget] : budgets) {
    const auto why = shortfall(run.charge, window, budget, charged[window]);
    if (!why) {
      continue;
    }
    if (shortfall(run.charge, window, budget, {})) {
      return Hold{run.id, *why + "; the run is held until that budget is raised"};
    }
    if (const auto end = window_end(window, zone, now); !hold || hold->until < end) {
      hold = {run.id, *why + cctz::format("; the run is held until %Y-%m-%d %H:%M %Z", end, zone),
              Reason::over_budget, end};
    }
  }
  return hold;
}

// A budget can have room before its window ends, but an issue's hour has to pass.
std::optional<Instant> earliest_start(const Candidate& run) {
  return run.hold && run.hold->reason == Reason::issue_rate_limit ? run.hold->until : run.retry_at;
}

void take(const BudgetCharge& charge, std::map<Window, BudgetCharge>& charged) {
  for (auto& [window, used] : charged) {
    used.starts += charge.starts;
    used.usd += charge.usd;
  }
}

// A manual run has no slot to waste, so it can wait in its repository's lane instead.
bool checks_out_in_a_slot(const Candidate& run) {
  return run.needs_slot && !run.repository.empty();
}

runs::TakenWorkspaces held_folders(const QueueView& queue) {
  runs::TakenWorkspaces folders(queue.busy);
  for (const auto& run : queue.candidates) {
    if (run.retry_at) {
      folders.take(run.workspace);
    }
  }
  return folders;
}

}  // namespace

// A run that waits for a retry stays queued, and so keeps its workspace. The message of a hold
// without an end may quote figures that change all the time, so only its reason counts.
void hold_back(const Candidate& run, Hold hold, Admission& admission) {
  const auto& known = run.hold;
  const bool is_known = known && known->reason == hold.reason && known->until == hold.until &&
                        (!hold.until || known->message == hold.message);
  if (!run.retry_at && !is_known) {
    admission.holds.push_back(std::move(hold));
  }
}

Admission admit(const QueueView& queue, int slots, const Budgets& budgets, Instant now,
                const cctz::time_zone& zone) {
  Admission admission;
  if (queue.paused) {
    return admission;
  }
  auto taken = held_folders(queue);
  runs::TakenWorkspaces in_use(queue.busy);
  auto charged = queue.charged;
  auto checking_out = queue.checking_out;
  int free_slots = slots - queue.running;
  for (const auto& run : queue.candidates) {
    if (const auto due = earliest_start(run); due > now) {
      admission.look_again = std::min(*due, admission.look_again.value_or(Instant::max()));
      continue;
    }
    if (auto hold = budget_hold(run, budgets, charged, zone, now)) {
      admission.awaits_budget = true;
      hold_back(run, std::move(*hold), admission);
      continue;
    }
    if (run.hold) {
      admission.released.push_back(run.id);
    }
    if (checks_out_in_a_slot(run) && checking_out.contains(run.repository)) {
      admission.awaits_checkout = true;
      continue;
    }
    const bool blocked = (run.retry_at ? in_use : taken).overlaps(run.workspace);
    if (!blocked && (!run.needs_slot || free_slots-- > 0)) {
      admission.runs.push_back(run.id);
      in_use.take(run.workspace);
      take(run.charge, charged);
      if (checks_out_in_a_slot(run)) {
        checking_out.insert(run.repository);
      }
    }
    // A run that waits takes its folder too, or younger runs in its subfolders could starve it.
    taken.take(run.workspace);
  }
  return admission;
}

}  // namespace troupe
