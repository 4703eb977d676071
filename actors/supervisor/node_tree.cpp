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
#include "actors/poller/forge_poller.hpp"
#include "actors/publisher/forge_publisher.hpp"
#include "actors/publisher/publisher.hpp"
#include "actors/store/store_actor.hpp"
#include "actors/supervisor/supervisor.hpp"
#include "actors/triggers/cron_trigger.hpp"
#include "actors/triggers/forge_intake.hpp"
#include "actors/triggers/forge_trigger.hpp"
#include "actors/triggers/webhook_trigger.hpp"
#include "actors/watcher/forge_watcher.hpp"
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

ChildSpec supervisor(const std::string& name, NodeContext& node, const ChildList& children) {
  return child<Supervisor>(name, "supervisor", node, children);
}

template <class Class>
void add_for_each_forge(std::vector<ChildSpec>& children, const std::string& job, NodeContext& node,
                        const Config& config) {
  for (const auto& [forge, settings] : config.forges) {
    children.push_back(child<Class>(forge.text + '-' + job, "forge-" + job, node, forge));
  }
}

std::vector<ChildSpec> triggers(NodeContext& node, const Config& config) {
  std::vector children{child<CronTrigger>("cron-trigger", "cron-trigger", node)};
  for (const auto& [type, type_name] : names(EventType{})) {
    auto name = std::string(type_name) + "-trigger";
    std::ranges::replace(name, '_', '-');
    children.push_back(child<ForgeTrigger>(name, name, node, type));
  }
  children.push_back(child<WebhookTrigger>("webhook-trigger", "webhook-trigger", node));
  add_for_each_forge<ForgeIntake>(children, "intake", node, config);
  return children;
}

std::vector<ChildSpec> forge_actors(NodeContext& node, const Config& config) {
  std::vector<ChildSpec> children;
  add_for_each_forge<ForgeWatcher>(children, "watcher", node, config);
  add_for_each_forge<ForgePoller>(children, "poller", node, config);
  add_for_each_forge<ForgePublisher>(children, "publisher", node, config);
  return children;
}

std::vector<ChildSpec> top_level(NodeContext& node, StoreThread thread, const Config& config) {
  const auto store = [&](const std::string& name, const std::vector<std::string>& roles) {
    return thread == StoreThread::own
               ? child<StoreWriter, caf::detached>(name, "store", node, roles)
               : child<StoreWriter>(name, "store", node, roles);
  };
  std::vector children{
      config.cluster ? store("store", {""}) : store("store", {"", side_store_role}),
      child<Dispatcher>("dispatcher", "dispatcher", node),
      child<WorkerSupervisor>("worker-supervisor", "supervisor", node),
      supervisor("trigger-supervisor", node, std::bind_front(triggers, std::ref(node))),
      child<OutboxChainer>("outbox-chainer", "outbox-chainer", node),
      child<LoopExecutor>("loop-executor", "loop-executor", node),
      child<Publisher>("publisher", "publisher", node),
      supervisor("forge-supervisor", node, std::bind_front(forge_actors, std::ref(node))),
      child<ExecBroker>("exec-broker", "exec-broker", node),
      child<Notifier>("notifier", "notifier", node),
      child<Janitor>("janitor", "janitor", node),
      child<Inspector>("inspector", "inspector", node),
  };
  if (config.cluster) {
    children.insert(children.begin() + 1, store("side-store", {side_store_role}));
    children.push_back(child<ClusterPeer>("cluster-peer", "cluster-peer", node));
  }
  return children;
}

}  // namespace

SupervisorActor start_node_tree(caf::actor_system& system, NodeContext& node, StoreThread thread) {
  const ChildList children = std::bind_front(top_level, std::ref(node), thread);
  const auto before = node.root.get();
  const std::string name = "node-supervisor";
  SupervisorActor root;
  node.start_actor(name, [&] { return root = system.spawn<Supervisor>(&node, children); });
  node.root.set({name, "supervisor", before.handle ? before.restarts + 1 : 0, root});
  return root;
}

}  // namespace troupe
