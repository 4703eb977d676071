#include "actors/supervisor/node_tree.hpp"

#include <algorithm>

#include "actors/cluster/cluster_peer.hpp"
#include "actors/dispatcher/dispatcher.hpp"
#include "actors/exec/exec_broker.hpp"
#include "actors/inspector/inspector.hpp"
#include "actors/janitor/janitor.hpp"
#include "actors/loop/loop_executor.hpp"
#include "actors/notifier/notifier.hpp"
#include "actors/outbox/outbox_chainer.hpp"
#include "actors/publisher/forge_publisher.hpp"
#include "actors/publisher/publisher.hpp"
#include "actors/store/store_actor.hpp"
#include "actors/supervisor/supervisor.hpp"
#include "actors/triggers/cron_trigger.hpp"
#include "actors/triggers/forge_intake.hpp"
#include "actors/triggers/forge_trigger.hpp"
#include "actors/worker/worker_supervisor.hpp"

namespace troupe {
namespace {

template <class Class, caf::spawn_options Options = caf::no_spawn_options, class... Args>
ChildSpec child(const std::string& name, const std::string& kind, NodeContext& node,
                const Args&... args) {
  return {name, kind, [&node, args...](caf::actor_system& system) -> Inspectable {
            return system.spawn<Class, Options>(&node, args...);
          }};
}

template <class Class>
ChildSpec forge_child(ForgeKind forge, const std::string& job, NodeContext& node) {
  auto spec = child<Class>(std::string(name_of(forge)) + '-' + job, "forge-" + job, node, forge);
  spec.is_needed = [forge](const Config& config) { return config.forges.contains(forge); };
  return spec;
}

ChildSpec event_child(EventType type, NodeContext& node) {
  auto name = std::string(name_of(type)) + "-trigger";
  std::ranges::replace(name, '_', '-');
  return child<ForgeTrigger>(name, name, node, type);
}

}  // namespace

SupervisorActor start_node_tree(caf::actor_system& system, NodeContext& node, StoreThread thread) {
  std::vector triggers{child<CronTrigger>("cron-trigger", "cron-trigger", node)};
  for (const auto& [type, name] : names(EventType{})) {
    triggers.push_back(event_child(type, node));
  }
  std::vector<ChildSpec> publishers;
  for (const auto& [forge, name] : names(ForgeKind{})) {
    triggers.push_back(forge_child<ForgeIntake>(forge, "intake", node));
    publishers.push_back(forge_child<ForgePublisher>(forge, "publisher", node));
  }
  auto peer = child<ClusterPeer>("cluster-peer", "cluster-peer", node);
  peer.is_needed = [](const Config& config) { return config.cluster.has_value(); };
  const std::vector<ChildSpec> children{
      thread == StoreThread::own ? child<StoreWriter, caf::detached>("store", "store", node)
                                 : child<StoreWriter>("store", "store", node),
      child<Dispatcher>("dispatcher", "dispatcher", node),
      child<WorkerSupervisor>("worker-supervisor", "supervisor", node),
      child<Supervisor>("trigger-supervisor", "supervisor", node, triggers),
      child<OutboxChainer>("outbox-chainer", "outbox-chainer", node),
      child<LoopExecutor>("loop-executor", "loop-executor", node),
      child<Publisher>("publisher", "publisher", node),
      child<Supervisor>("forge-supervisor", "supervisor", node, publishers),
      child<ExecBroker>("exec-broker", "exec-broker", node),
      child<Notifier>("notifier", "notifier", node),
      child<Janitor>("janitor", "janitor", node),
      child<Inspector>("inspector", "inspector", node),
      peer,
  };
  const auto before = node.root.get();
  const std::string name = "node-supervisor";
  SupervisorActor root;
  node.start_actor(name, [&] { return root = system.spawn<Supervisor>(&node, children); });
  node.root.set({name, "supervisor", before.handle ? before.restarts + 1 : 0, root});
  return root;
}

}  // namespace troupe
