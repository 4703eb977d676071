#include "actors/cluster/peer_network.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/io/middleman.hpp>
#include <caf/openssl/manager.hpp>
#include <caf/openssl/publish.hpp>
#include <caf/typed_event_based_actor.hpp>
#include <fmt/core.h>

namespace troupe {
namespace {

std::string path_of(const Fd& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

wire::Port::behavior_type doorway(wire::Port::pointer self, NodeContext* node) {
  return {[self, node](wire::Call& call) {
    return self->delegate(node->registry.find<ClusterPeerActor>(), std::move(call));
  }};
}

}  // namespace

void load_network(caf::actor_system_config& config, const Credentials& credentials) {
  config.load<caf::io::middleman>().load<caf::openssl::manager>();
  config.add_message_type<wire::Call>("troupe::Call");
  config.add_message_type<wire::Answer>("troupe::Answer");
  config.openssl_cafile = path_of(credentials.ca);
  config.openssl_certificate = path_of(credentials.cert);
  config.openssl_key = path_of(credentials.key);
}

Result<wire::Port> open_port(caf::actor_system& system, NodeContext& node,
                             const ListenAddress& address) {
  auto port = system.spawn(doorway, &node);
  if (!caf::openssl::publish(port, address.port, address.ip.c_str(), true)) {
    caf::anon_send_exit(port, caf::exit_reason::user_shutdown);
    return fail(Fault::conflict,
                fmt::format("cannot listen for other nodes on {}; free that address, or set "
                            "`cluster.listen` to one of this machine's",
                            address.text()));
  }
  return port;
}

}  // namespace troupe
