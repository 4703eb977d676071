#include "actors/cluster/cluster_peer.hpp"

#include <stdexcept>

#include <caf/openssl/manager.hpp>
#include <fmt/core.h>

#include "actors/cluster/membership.hpp"
#include "drivers/cluster/revocation.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// These timeouts together fit within the deadline of the request that they serve.
constexpr Duration connect_timeout = 4s;
constexpr Duration answer_timeout = 25s;

}  // namespace

ClusterPeerActor::behavior_type ClusterPeer::make_behavior() {
  register_self();
  subscribe_to_reloads();
  subscribe_to({EventKind::node_lost});
  set_down_handler([this](const caf::down_msg& down) { on_down(down.source); });
  renew();
  return {
      [this](const CallPeer& order) { return call_out(order); },
      [this](wire::Call& call) { return take_call(std::move(call)); },
      [this](Served& served) { answer(std::move(served)); },
      [this](Reconfigured) { renew(); },
      [this](const Committed&) { load_revocations(); },
      [this](Wake wake) { is_due(wake) ? renew() : void(); },
      [this](GetStatus) { return status(detail_); },
  };
}

void ClusterPeer::renew() {
  const auto& node = node_context();
  const auto request =
      lease_request(*node.config.get(), node.identity, node.boot_id, node.certificate);
  const auto until = LeaseWatch::Clock::now() + request.lease;
  const auto on_reply = [this, until, lease = request.lease](const Result<Done>& renewed) {
    if (!renewed && renewed.error().fault == Fault::conflict) {
      throw std::runtime_error(renewed.error().message);  // This node was replaced or removed.
    }
    detail_ = renewed ? "holds a lease of " + format_duration(lease) : renewed.error().message;
    wake_after(renewed ? renewal_interval(lease) : 200ms);
    if (renewed) {
      node_context().lease.note_renewal(until, LeaseWatch::Clock::now());
      send(node_context().store.get(), CommittedElsewhere{});
    }
  };
  ask(this, node.side_store.get(), request, on_reply);
}

// This is repeated at each renewal, which makes up for a failure.
void ClusterPeer::load_revocations() {
  ask_store(ListRevoked{}, [](const Result<std::vector<std::string>>& revoked) {
    if (revoked) {
      revoke_certificates(*revoked);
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
  const auto number = ++last_call_;
  outgoing_[number] = {std::move(promise),
                       {Fault::unavailable,
                        fmt::format("the node {} does not answer at {}:{}; check that it runs, and "
                                    "that both certificates are from one authority",
                                    order.node, address.host, address.port)}};
  request(system().openssl_manager().actor_handle(), connect_timeout, caf::connect_atom::value,
          address.host, address.port)
      .then(
          [this, number, call = order.call](const caf::node_id& /*node*/,
                                            const caf::strong_actor_ptr& port,
                                            const std::set<std::string>& /*types*/) {
            send_call(number, caf::actor_cast<wire::Port>(port), call);
          },
          [this, number](const caf::error& /*error*/) { end_call(number, std::nullopt); });
}

void ClusterPeer::send_call(std::uint64_t number, const wire::Port& port, const wire::Call& call) {
  if (port && watched_.insert(port.address()).second) {
    monitor(port);
  }
  outgoing_[number].port = port.address();
  request(port, answer_timeout, call)
      .then([this, number](wire::Answer& answer) { end_call(number, std::move(answer)); },
            [this, number](const caf::error& /*error*/) { end_call(number, std::nullopt); });
}

void ClusterPeer::end_call(std::uint64_t number, std::optional<wire::Answer> answer) {
  if (auto call = outgoing_.extract(number)) {
    auto& open = call.mapped();
    open.promise.deliver(answer ? Result<wire::Answer>(std::move(*answer))
                                : tl::unexpected(open.silence));
  }
}

// CAF leaves requests on a broken connection to their deadline. And a stranger's failed handshake
// can break a good one, since it leaves OpenSSL's errors behind. Told at once, callers try again.
void ClusterPeer::on_down(const caf::actor_addr& port) {
  watched_.erase(port);
  for (auto next = outgoing_.begin(); next != outgoing_.end();) {
    if (const auto& [number, call] = *next++; call.port == port) {
      end_call(number, std::nullopt);
    }
  }
}

ClusterPeer::Incoming ClusterPeer::take_call(wire::Call call) {
  const auto number = ++last_call_;
  node_context().serve_peer(std::move(call),
                            [self = ClusterPeerActor(this), number](wire::Answer answer) {
                              caf::anon_send(self, Served{number, std::move(answer)});
                            });
  return incoming_[number] = make_response_promise<wire::Answer>();
}

void ClusterPeer::answer(Served served) {
  if (auto call = incoming_.extract(served.call)) {
    call.mapped().deliver(std::move(served.answer));
  }
}

}  // namespace troupe
