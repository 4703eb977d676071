#pragma once

#include <caf/fwd.hpp>

#include "actors/node_context.hpp"
#include "drivers/cluster/certificates.hpp"

// Sets up CAF's network layer. Without credentials that would let anyone in, so it is then not
// loaded.
namespace troupe {

// The credentials must outlive the actor system.
void load_network(caf::actor_system_config& config, const Credentials& credentials);

// The port stays open until the returned actor is told to exit, whatever becomes of the cluster
// peer behind it.
Result<wire::Port> open_port(caf::actor_system& system, NodeContext& node,
                             const ListenAddress& address);

}  // namespace troupe
