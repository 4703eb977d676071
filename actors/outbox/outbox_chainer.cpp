#include "actors/outbox/outbox_chainer.hpp"

#include "actors/outbox/chain_rules.hpp"

namespace troupe {

OutboxChainerActor::behavior_type OutboxChainer::make_behavior() {
  subscribe_to({EventKind::follow_up_due});
  look();
  return {
      [this](const Committed&) { look(); },
      [this](const OutboxRead& read) { on_read(read); },
      [this](Wake) { look(); },
      [this](GetStatus) { return progress(); },
  };
}

void OutboxChainer::work_on(const ParentRun& parent) {
  node_context().runtime->read_outbox(
      parent, [self = OutboxChainerActor(this), parent](Result<Outbox> outbox) {
        caf::anon_send(self, OutboxRead{parent, std::move(outbox)});
      });
}

void OutboxChainer::on_read(const OutboxRead& read) {
  conclude(read.outbox, [&](const Outbox& outbox) {
    return judge_outbox(outbox, read.parent, *node_context().config.get());
  });
}

}  // namespace troupe
