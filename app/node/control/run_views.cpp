#include "app/node/control/run_views.hpp"

#include "app/api/inbox_json.hpp"
#include "app/api/run_json.hpp"
#include "drivers/json.hpp"

namespace troupe {

RunViews::RunViews(const std::filesystem::path& state, const Caller& caller)
    : sees_node_(!caller.scope),
      may_act_(caller.role >= AccessRole::operate),
      state_(sees_node_ ? state : "") {}

void RunViews::redact(RunRecord& run) const {
  if (sees_node_) {
    return;
  }
  for (auto& attempt : run.attempts) {
    attempt.node.clear();
    attempt.pids.reset();
  }
  std::erase_if(run.changes.hidden, [](const auto& path) { return path.starts_with('/'); });
  run.network.reset();
  if (run.setup) {
    run.setup->log.clear();
  }
}

View RunViews::operator()(RunRecord run) const {
  redact(run);
  return run_view(run, state_);
}

View RunViews::operator()(std::vector<RunRecord> runs) const {
  for (auto& run : runs) {
    redact(run);
  }
  return runs_view(runs, state_);
}

View RunViews::operator()(RunHistory history, const std::optional<std::string>& report) const {
  redact(history.run);
  for (auto& member : history.members) {
    redact(member);
  }
  if (!may_act_) {
    history.actions.clear();
  }
  return history_view(history, state_, report);
}

View RunViews::operator()(StartedRuns started) const {
  for (auto& submitted : started.runs) {
    redact(submitted.run);
  }
  return started_view(started, state_);
}

View RunViews::operator()(Inbox inbox) const {
  for (auto& item : inbox.items) {
    if (item.run) {
      redact(*item.run);
    }
    if (!may_act_) {
      item.actions.clear();
    }
  }
  return inbox_view(inbox, state_);
}

}  // namespace troupe
