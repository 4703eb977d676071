#include "actors/cluster/cluster_peer.hpp"

#include <stdexcept>

#include <caf/openssl/manager.hpp>
#include <fmt/core.h>

#include "actors/cluster/membership.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// Together they are within the deadline of the request that they serve.
constexpr Duration connect_patience = 4s;
constexpr Duration answer_patience = 25s;

}  // namespace

ClusterPeerActor::behavior_type ClusterPeer::make_behavior() {
  node_context().peer.set(this);
  renew();
  return {
      [this](const CallPeer& order) { return call_out(order); },
      [this](wire::Call& call) { return take_call(std::move(call)); },
      [this](Served& served) { answer(std::move(served)); },
      [this](Reconfigured) { renew(); },
      [this](Wake wake) { is_due(wake) ? renew() : void(); },
      [this](GetStatus) { return status(detail_); },
  };
}

void ClusterPeer::renew() {
  const auto& node = node_context();
  const auto request = lease_request(*node.config.get(), node.identity, node.boot_id);
  ask_store(request, [this, lease = request.lease](const Result<Done>& renewed) {
    if (!renewed && renewed.error().fault == Fault::conflict) {
      throw std::runtime_error(renewed.error().message);  // It has been replaced, and must end.
    }
    detail_ = renewed ? "holds a lease of " + format_duration(lease) : renewed.error().message;
    wake_after(renewed ? renewal_interval(lease) : 200ms);
    if (renewed) {
      send(node_context().store.get(), CommittedElsewhere{});
    }
  });
}

ClusterPeer::Outgoing ClusterPeer::call_out(const CallPeer& order) {
  auto promise = make_response_promise<Result<wire::Answer>>();
  ask_store(ListNodes{}, [this, order, promise](const auto& members) mutable {
    const auto address = members.and_then(std::bind_front(address_of, order.node));
    if (address && !system().has_openssl_manager()) {
      promise.deliver(Result<wire::Answer>(
          fail(Fault::conflict, "this node needs `cluster.tls` to call another")));
    } else if (address) {
      dial(order, *address, promise);
    } else {
      promise.deliver(Result<wire::Answer>(failure_of(address)));
    }
  });
  return promise;
}

// CAF keeps a connection for as long as it works, and gives that one out again.
void ClusterPeer::dial(const CallPeer& order, const PeerAddress& address, Outgoing promise) {
  const auto give_up =
      [promise, message = fmt::format("the node {} does not answer at {}:{}; check that it runs, "
                                      "and that both certificates are from one authority",
                                      order.node, address.host,
                                      address.port)](const caf::error& /*error*/) mutable {
        promise.deliver(Result<wire::Answer>(fail(Fault::unavailable, message)));
      };
  request(system().openssl_manager().actor_handle(), connect_patience, caf::connect_atom::value,
          address.host, address.port)
      .then(
          [this, call = order.call, promise, give_up](const caf::node_id& /*node*/,
                                                      const caf::strong_actor_ptr& port,
                                                      const std::set<std::string>& /*types*/) {
            request(caf::actor_cast<wire::Port>(port), answer_patience, call)
                .then(
                    [promise = promise](wire::Answer& answer) mutable {
                      promise.deliver(Result<wire::Answer>(std::move(answer)));
                    },
                    give_up);
          },
          give_up);
}

ClusterPeer::Incoming ClusterPeer::take_call(wire::Call call) {
  const auto number = ++last_call_;
  node_context().serve_peer(std::move(call),
                            [self = ClusterPeerActor(this), number](wire::Answer answer) {
                              caf::anon_send(self, Served{number, std::move(answer)});
                            });
  return calls_[number] = make_response_promise<wire::Answer>();
}

void ClusterPeer::answer(Served served) {
  if (auto call = calls_.extract(served.call)) {
    call.mapped().deliver(std::move(served.answer));
  }
}

}  // namespace troupe
