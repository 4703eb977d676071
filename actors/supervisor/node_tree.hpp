#pragma once

#include <cstdint>

#include "actors/node_context.hpp"
#include "messages/actors/supervisor.hpp"

namespace troupe {

// CAF's test scheduler cannot drive an actor that has a thread of its own.
enum class StoreThread : std::uint8_t { own, shared };

// Starts the node supervisor, and with it every actor of a node.
SupervisorActor start_node_tree(caf::actor_system& system, NodeContext& node, StoreThread thread);

}  // namespace troupe
