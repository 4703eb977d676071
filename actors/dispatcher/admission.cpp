#include "actors/dispatcher/admission.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace troupe {
namespace {

using Path = std::filesystem::path;

bool overlaps(const Path& workspace, const std::vector<Path>& others) {
  return !workspace.empty() && std::ranges::any_of(others, [&](const Path& other) {
    const auto [mine, theirs] = std::ranges::mismatch(workspace, other);
    return !other.empty() && (mine == workspace.end() || theirs == other.end());
  });
}

// Which budget has no room for the draw. A cap that could never fit is let through, to be refused.
std::optional<std::string> shortfall(const Draw& draw, const Budgets& budgets,
                                     std::map<Window, Draw>& drawn) {
  constexpr double rounding = 1e-9;
  for (const auto& [window, budget] : budgets) {
    const auto& used = drawn[window];
    if (draw.starts > 0 && budget.starts && used.starts + draw.starts > *budget.starts) {
      return fmt::format("the {} budget of {} starts is used up", name_of(window), *budget.starts);
    }
    if (draw.usd > 0 && draw.usd <= budget.usd && used.usd + draw.usd > *budget.usd + rounding) {
      return fmt::format("the {} budget of ${} has no room for this run's maxCostUsd of ${}",
                         name_of(window), *budget.usd, draw.usd);
    }
  }
  return std::nullopt;
}

void take(const Draw& draw, std::map<Window, Draw>& drawn) {
  for (auto& [window, used] : drawn) {
    used.starts += draw.starts;
    used.usd += draw.usd;
  }
}

// A manual run has no slot to waste, so it can wait in its repository's lane instead.
bool checks_out_in_a_slot(const Candidate& run) {
  return run.needs_slot && !run.repository.empty();
}

std::vector<Path> held_folders(const QueueView& queue) {
  auto folders = queue.busy;
  for (const auto& run : queue.candidates) {
    if (run.retry_at) {
      folders.push_back(run.workspace);
    }
  }
  return folders;
}

}  // namespace

Admission admit(const QueueView& queue, int slots, const Budgets& budgets, Instant now) {
  Admission admission;
  if (queue.paused) {
    return admission;
  }
  auto taken = held_folders(queue);
  auto drawn = queue.drawn;
  auto checking_out = queue.checking_out;
  int free_slots = slots - queue.running;
  for (const auto& run : queue.candidates) {
    if (const auto due = run.retry_at ? run.retry_at : run.held_until; due > now) {
      admission.look_again = std::min(*due, admission.look_again.value_or(Instant::max()));
      continue;
    }
    if (const auto why = shortfall(run.draw, budgets, drawn)) {
      admission.awaits_budget = true;
      if (!run.held) {
        admission.holds.push_back({run.id, *why});
      }
      continue;
    }
    if (checks_out_in_a_slot(run) && checking_out.contains(run.repository)) {
      admission.awaits_checkout = true;
      continue;
    }
    const bool blocked = overlaps(run.workspace, run.retry_at ? queue.busy : taken);
    if (!blocked && (!run.needs_slot || free_slots-- > 0)) {
      admission.runs.push_back(run.id);
      take(run.draw, drawn);
      if (checks_out_in_a_slot(run)) {
        checking_out.insert(run.repository);
      }
    }
    // Also when it has to wait, or younger runs in its subfolders could starve it.
    if (!run.workspace.empty()) {
      taken.push_back(run.workspace);
    }
  }
  return admission;
}

}  // namespace troupe
