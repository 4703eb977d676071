#include "actors/node_context.hpp"

#include <caf/send.hpp>

namespace troupe {

Inspectable NodeContext::start_actor(const std::string& actor,
                                     const std::function<Inspectable()>& start) {
  restarts.update([&](auto& counts) { ++counts.try_emplace(actor, -1).first->second; });
  return tracer.enrol(actor, start);
}

void NodeContext::announce_config() const {
  caf::anon_send(dispatcher.get(), Reconfigured{});
  caf::anon_send(cron.get(), Reconfigured{});
  caf::anon_send(exec.get(), Reconfigured{});
  caf::anon_send(janitor.get(), Reconfigured{});
  caf::anon_send(peer.get(), Reconfigured{});
  for (const auto& [supervisor_name, supervisor] : supervisors.get()) {
    caf::anon_send(supervisor, Reconfigured{});
  }
}

void NodeContext::forget_actors() {
  root.set({});
  supervisors.set({});
  store.set({});
  dispatcher.set({});
  workers.set({});
  chainer.set({});
  loop.set({});
  publisher.set({});
  cron.set({});
  exec.set({});
  notifier.set({});
  intakes.set({});
  forge_triggers.set({});
  forge_publishers.set({});
  janitor.set({});
  inspector.set({});
  peer.set({});
}

}  // namespace troupe
