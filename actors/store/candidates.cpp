#include "actors/store/candidates.hpp"

#include <algorithm>
#include <iterator>
#include <system_error>
#include <utility>

#include "actors/runs/queue.hpp"
#include "actors/runs/taken_workspaces.hpp"
#include "drivers/store/queue.hpp"
#include "drivers/store/spending.hpp"

namespace troupe {
namespace {

// Manual runs need no slot, so nothing else bounds how many of them start at once.
constexpr int manual_batch = 32;

// A few more heads than could start are read, since the first often wait for their folders.
constexpr int spare_heads = 4;

class WaitingRoots {
 public:
  WaitingRoots(Transaction& tx, const ClaimRuns& request, const QueueView& view)
      : tx_(tx),
        view_(view),
        on_demand_only_(request.on_demand_only),
        free_slots_(request.slots - view.running),
        taken_(view.busy) {}

  std::vector<QueuedRun> load() && {
    const auto placements = load_open_placements(tx_);
    if (placements.empty()) {
      return {};
    }
    // Held runs are loaded even without a free slot, so that the reason for each hold stays true.
    add(load_held_roots(tx_, on_demand_only_));
    if (free_slots_ > 0) {
      add_retries();
      add_lines();
    }
    for (const auto& placement : placements) {
      add_roots_without_folder(placement);
    }
    return std::move(roots_);
  }

 private:
  // A run whose folder is not on this machine is left to the other nodes. One that only this node
  // can take is let through, to be refused.
  [[nodiscard]] bool is_for_another_node(const QueuedRun& run) const {
    std::error_code missing;
    return !tx_.node.empty() && run.placement != tx_.node && run.workspace.is_absolute() &&
           !std::filesystem::is_directory(run.workspace, missing);
  }

  void add(std::vector<QueuedRun> more) {
    std::erase_if(more, [this](const QueuedRun& run) { return is_for_another_node(run); });
    std::ranges::move(more, std::back_inserter(roots_));
  }

  void add_retries() {
    auto retries = load_retries_with_folder(tx_, on_demand_only_);
    for (const auto& run : retries) {
      taken_.take(run.workspace);
    }
    add(std::move(retries));
  }

  // A repository is checked out for one run at a time, so its line gives at most one.
  void add_lines() {
    int ready_repositories = 0;
    for (const auto& line : load_lines(tx_, on_demand_only_)) {
      if (!line.needs_slot || line.repository.empty()) {
        add_heads(line, line.needs_slot ? free_slots_ : manual_batch);
      } else if (ready_repositories < free_slots_ && add_heads(line, 1) &&
                 !view_.checking_out.contains(line.repository)) {
        ++ready_repositories;
      }
    }
  }

  // Reads on until `wanted` heads have a free workspace. Returns whether the oldest is among them.
  bool add_heads(const QueueLine& line, int wanted) {
    for (int limit = wanted + spare_heads;; limit *= 4) {
      auto heads = load_heads(tx_, line, limit);
      auto taken = taken_;
      std::vector<bool> is_free;
      for (const auto& run : heads) {
        const bool is_for_us = !is_for_another_node(run);
        is_free.push_back(is_for_us && !taken.overlaps(run.workspace));
        taken.take(is_for_us ? run.workspace : "");
      }
      if (std::ranges::count(is_free, true) >= wanted || std::ssize(heads) < limit) {
        add(std::move(heads));
        return !is_free.empty() && is_free.front();
      }
    }
  }

  void add_roots_without_folder(const std::string& placement) {
    for (const auto& [kind, name] : names(WorkerKind{})) {
      if (const int wanted = kind == WorkerKind::manual ? manual_batch : free_slots_; wanted > 0) {
        add(load_roots_without_folder(tx_, on_demand_only_, placement, kind, wanted));
      }
    }
  }

  Transaction& tx_;
  const QueueView& view_;
  bool on_demand_only_;
  int free_slots_;
  runs::TakenWorkspaces taken_;
  std::vector<QueuedRun> roots_;
};

}  // namespace

QueueView load_queue(Transaction& tx, const ClaimRuns& request) {
  auto view = load_occupancy(tx);
  view.candidates = runs::in_queue_order(load_next_members(tx, request.on_demand_only));
  std::ranges::move(runs::in_queue_order(WaitingRoots(tx, request, view).load()),
                    std::back_inserter(view.candidates));
  const bool is_charged = std::ranges::any_of(view.candidates, [](const Candidate& run) {
    return run.charge.starts > 0 || run.charge.usd > 0;
  });
  for (const auto& [window, start] : request.window_starts) {
    view.charged[window] = is_charged ? charged_since(tx, start) : BudgetCharge{};
  }
  return view;
}

}  // namespace troupe
