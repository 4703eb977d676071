#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "actors/runtime.hpp"
#include "actors/tracer.hpp"
#include "config/config.hpp"
#include "drivers/http/chat.hpp"
#include "messages/actors/cluster_peer.hpp"
#include "messages/actors/cron_trigger.hpp"
#include "messages/actors/dispatcher.hpp"
#include "messages/actors/exec_broker.hpp"
#include "messages/actors/follow_ups.hpp"
#include "messages/actors/forges.hpp"
#include "messages/actors/inspector.hpp"
#include "messages/actors/janitor.hpp"
#include "messages/actors/notifier.hpp"
#include "messages/actors/publisher.hpp"
#include "messages/actors/store.hpp"
#include "messages/actors/supervisor.hpp"
#include "messages/actors/worker.hpp"

namespace troupe {

// A value that any thread may read or replace.
template <class T>
class Slot {
 public:
  [[nodiscard]] T get() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

  void set(T value) {
    const std::scoped_lock lock(mutex_);
    std::swap(value_, value);
  }

  template <class Change>
  void update(Change change) {
    const std::scoped_lock lock(mutex_);
    change(value_);
  }

 private:
  mutable std::mutex mutex_;
  T value_;
};

// What a node's actors share. It outlives them all.
struct NodeContext {
  std::string name;
  std::string boot_id;
  std::string identity;  // Of its state folder, in a cluster.
  std::function<Instant()> now = wall_time;
  Instant started_at;
  Runtime* runtime = nullptr;
  http::PostToChat post_to_chat;
  std::function<void(wire::Call, std::function<void(wire::Answer)>)> serve_peer;
  bool on_demand = false;  // It fires no trigger, and leaves a service's runs alone.
  Slot<std::shared_ptr<const Config>> config;

  // For those who watch.
  Tracer tracer;
  Slot<std::map<std::string, int>> restarts;  // By name, with all worker sessions as one.
  Slot<Instant> store_failed_at;

  // A restarted actor has a new handle. Each puts its own here before it reads the store, so that
  // whatever is committed later reaches it.
  Slot<ChildInfo> root;
  Slot<std::map<std::string, SupervisorActor>> supervisors;  // By their names.
  Slot<StoreActor> store;
  Slot<DispatcherActor> dispatcher;
  Slot<WorkerSupervisorActor> workers;
  Slot<OutboxChainerActor> chainer;
  Slot<LoopExecutorActor> loop;
  Slot<PublisherActor> publisher;
  Slot<CronTriggerActor> cron;
  Slot<ExecBrokerActor> exec;
  Slot<NotifierActor> notifier;
  Slot<std::map<ForgeName, ForgeIntakeActor>> intakes;
  Slot<std::map<EventType, ForgeTriggerActor>> forge_triggers;
  Slot<std::map<ForgeName, ForgePublisherActor>> forge_publishers;
  Slot<JanitorActor> janitor;
  Slot<InspectorActor> inspector;
  Slot<ClusterPeerActor> peer;

  // Starts a supervised actor under its name, and counts every start but the first as a restart.
  Inspectable start_actor(const std::string& actor, const std::function<Inspectable()>& start);

  // Tells the actors that `config` has changed.
  void announce_config() const;

  // To be called before the actor system ends, since no handle may outlive it.
  void forget_actors();
};

}  // namespace troupe
