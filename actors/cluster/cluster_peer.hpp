#pragma once

#include <map>
#include <string>

#include "actors/actor.hpp"

namespace troupe {

// Keeps the node's lease, calls other nodes, and takes their calls.
class ClusterPeer final : public Actor<ClusterPeerActor> {
 public:
  using Actor::Actor;

  behavior_type make_behavior() override;

 private:
  using Outgoing = caf::typed_response_promise<Result<wire::Answer>>;
  using Incoming = caf::typed_response_promise<wire::Answer>;

  void renew();
  Outgoing call_out(const CallPeer& order);
  void dial(const CallPeer& order, const PeerAddress& address, Outgoing promise);
  Incoming take_call(wire::Call call);
  void answer(Served served);

  std::map<std::uint64_t, Incoming> calls_;
  std::uint64_t last_call_ = 0;
  std::string detail_;
};

}  // namespace troupe
