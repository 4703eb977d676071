#include "actors/janitor/janitor.hpp"

#include <algorithm>

namespace troupe {

using namespace std::chrono_literals;

JanitorActor::behavior_type Janitor::make_behavior() {
  subscribe_to_reloads();
  begin_sweep();
  return {
      [this](FoldersRemoved& removed) { on_removed(std::move(removed.attempts)); },
      [this](Reconfigured) { begin_sweep(); },
      [this](Wake wake) { is_due(wake) ? begin_sweep() : void(); },
      [this](GetStatus) {
        return status("keeps runs for " + format_duration(node_context().config.get()->retention));
      },
  };
}

void Janitor::begin_sweep() {
  if (!std::exchange(sweeping_, true)) {
    node_context().runtime->tidy();
    prune({});
  }
}

void Janitor::prune(std::vector<AttemptId> removed) {
  const auto& node = node_context();
  ask_store(
      PruneRuns{node.runtime->trusted_time() - node.config.get()->retention, std::move(removed)},
      [this](Result<std::vector<AttemptId>> stale) {
        if (!stale || stale->empty()) {
          rest();
          return;
        }
        node_context().runtime->remove_folders(
            std::move(*stale), [self = JanitorActor(this)](std::vector<AttemptId> gone) {
              caf::anon_send(self, FoldersRemoved{std::move(gone)});
            });
      });
}

// Folders that cannot be removed are tried again in the next sweep.
void Janitor::on_removed(std::vector<AttemptId> removed) {
  removed.empty() ? rest() : prune(std::move(removed));
}

void Janitor::rest() {
  sweeping_ = false;
  wake_after(std::clamp<Duration>(node_context().config.get()->retention / 10, 1s, 1h));
}

}  // namespace troupe
