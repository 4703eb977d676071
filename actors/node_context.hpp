#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "actors/lease_watch.hpp"
#include "actors/registry.hpp"
#include "actors/runtime.hpp"
#include "actors/slot.hpp"
#include "actors/tracer.hpp"
#include "config/config.hpp"
#include "drivers/http/chat.hpp"
#include "messages/actors/cluster_peer.hpp"
#include "messages/actors/store.hpp"

namespace troupe {

// The side store takes leases and received deliveries. Outside a cluster it is the store itself.
constexpr const char* side_store_role = "side";

// The state that a node's actors share. It outlives them all.
struct NodeContext {
  std::string name;
  std::string boot_id;
  std::string identity;     // In a cluster, this identifies the node's state folder.
  std::string certificate;  // This is the SHA-256 of its certificate, if it has one.
  std::function<Instant()> now = wall_time;
  Instant started_at;
  Runtime* runtime = nullptr;
  http::PostToChat post_to_chat;
  std::function<void(wire::Call, std::function<void(wire::Answer)>)> serve_peer;
  bool on_demand = false;  // Such a node fires no trigger, and leaves a service's runs alone.
  Slot<std::shared_ptr<const Config>> config;
  LeaseWatch lease;

  // These three serve `troupe actors`, the metrics and the health check.
  Tracer tracer;
  Slot<std::map<std::string, int>> restarts;  // All worker sessions count as one actor.
  Slot<Instant> store_failed_at;

  Registry registry;
  const Slot<StoreActor>& store = registry.slot<StoreActor>();
  const Slot<StoreActor>& side_store = registry.slot<StoreActor>(side_store_role);
  Slot<ChildInfo> root;  // Clear it before the actor system ends, which no handle may outlive.

  // Starts a supervised actor under its name, and counts every start but the first as a restart.
  Inspectable start_actor(const std::string& actor, const std::function<Inspectable()>& start);
};

}  // namespace troupe
