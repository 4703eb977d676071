#include "actors/loop/loop_executor.hpp"

#include "actors/loop/loop_rules.hpp"

namespace troupe {

LoopExecutorActor::behavior_type LoopExecutor::make_behavior() {
  subscribe_to({EventKind::follow_up_due});
  look();
  return {
      [this](const Committed&) { look(); },
      [this](const ReportRead& read) { on_read(read); },
      [this](Wake) { look(); },
      [this](GetStatus) { return progress(); },
  };
}

void LoopExecutor::work_on(const ParentRun& root) {
  if (!needs_report(root)) {
    on_read({root, ""});
    return;
  }
  node_context().runtime->read_report(
      {root.awaited->id, static_cast<int>(root.awaited->attempts.size())},
      [self = LoopExecutorActor(this), root](Result<std::string> report) {
        caf::anon_send(self, ReportRead{root, std::move(report)});
      });
}

void LoopExecutor::on_read(const ReportRead& read) {
  conclude(read.report, [&](const std::string& report) {
    return next_step(read.root, report, *node_context().config.get());
  });
}

}  // namespace troupe
