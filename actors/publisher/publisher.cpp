#include "actors/publisher/publisher.hpp"

#include <spdlog/spdlog.h>

#include "actors/runs/taken_workspaces.hpp"

namespace troupe {

PublisherActor::behavior_type Publisher::make_behavior() {
  subscribe_to({EventKind::changes_pending});
  look();
  return {
      [this](const Committed&) { look(); },
      [this](const LayerSettled& settled) { on_settled(settled); },
      [this](Wake wake) { is_due(wake) ? look() : void(); },
      [this](GetStatus) {
        return status(trouble_.empty() ? fmt::format("under way: {}", under_way_.size())
                                       : trouble_);
      },
  };
}

void Publisher::look() {
  ask_store(ListUnsettled{}, [this](const Result<std::vector<Unsettled>>& list) {
    if (!list) {
      wake_after(delay_after(list.error()));
      return;
    }
    settle_side_by_side(*list);
  });
}

void Publisher::settle_side_by_side(const std::vector<Unsettled>& list) {
  runs::TakenWorkspaces taken;
  for (const auto& [layer, folder] : under_way_) {
    taken.take(folder);
  }
  for (const auto& work : list) {
    if (!taken.overlaps(work.folder) && under_way_.emplace(work.layer, work.folder).second) {
      taken.take(work.folder);
      node_context().runtime->settle(work,
                                     [self = PublisherActor(this), work](Result<Changes> changes) {
                                       caf::anon_send(self, LayerSettled{work, std::move(changes)});
                                     });
    }
  }
}

void Publisher::on_settled(const LayerSettled& settled) {
  const auto attempt = settled.work.layer;
  auto changes = settled.changes;
  // Set aside, so that it does not hold its folder for good.
  if (!changes && changes.error().fault != Fault::storage && ++crashes_[attempt] >= max_crashes) {
    changes = Changes{.state = ChangeState::kept,
                      .message = "internal-error: " + changes.error().message};
  }
  if (!changes) {
    try_later(attempt, changes.error());
    return;
  }
  ask_store(NoteSettled{settled.work, std::move(*changes)},
            [this, attempt](const Result<Done>& stored) {
              if (!stored) {
                try_later(attempt, stored.error());
                return;
              }
              under_way_.erase(attempt);
              crashes_.erase(attempt);
              trouble_.clear();
              look();
            });
}

void Publisher::try_later(const AttemptId& attempt, const Failure& failure) {
  under_way_.erase(attempt);
  if (std::exchange(trouble_, failure.message) != failure.message) {
    spdlog::error("run={} has changes that have to wait: {}", attempt.run.text, failure.message);
  }
  wake_after(delay_after(failure));
}

}  // namespace troupe
