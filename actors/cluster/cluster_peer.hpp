#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "actors/actor.hpp"
#include "messages/actors/cluster_peer.hpp"

namespace troupe {

// Keeps the node's lease, calls other nodes, and takes their calls.
class ClusterPeer final : public Actor<ClusterPeerActor> {
 public:
  using Actor::Actor;

  behavior_type make_behavior() override;

 private:
  using Outgoing = caf::typed_response_promise<Result<wire::Answer>>;
  using Incoming = caf::typed_response_promise<wire::Answer>;

  struct OpenCall {
    Outgoing promise;
    Failure silence;
    caf::actor_addr port;
  };

  void renew();
  void load_revocations();
  Outgoing call_out(const CallPeer& order);
  void dial(const CallPeer& order, const PeerAddress& address, Outgoing promise);
  void send_call(std::uint64_t number, const wire::Port& port, const wire::Call& call);
  void end_call(std::uint64_t number, std::optional<wire::Answer> answer);
  void on_down(const caf::actor_addr& port);
  Incoming take_call(wire::Call call);
  void answer(Served served);

  std::map<std::uint64_t, OpenCall> outgoing_;
  std::map<std::uint64_t, Incoming> incoming_;
  std::set<caf::actor_addr> watched_;
  std::uint64_t last_call_ = 0;
  std::string detail_;
};

}  // namespace troupe
