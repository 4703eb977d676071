#pragma once

#include <cstdint>
#include <string>

#include <caf/meta/type_name.hpp>

#include "messages/actors/basics.hpp"
#include "messages/actors/store.hpp"

// All that crosses between nodes. The node that is called answers as it would that caller, by
// its own config. Outside `troupe`, whose types never leave the process.
namespace troupe::wire {

struct Call {
  std::string method;
  std::string target;  // Of the control API.
  std::string body;
  std::string from;  // The node, and on it the user and the process.
  std::uint32_t uid = 0;
  std::int32_t pid = 0;
  std::string caller;  // The first node has authenticated this caller.
};

struct Answer {
  std::uint32_t status = 0;
  std::string content_type;
  std::string body;
};

template <class Inspector>
typename Inspector::result_type inspect(Inspector& visit, Call& call) {
  return visit(caf::meta::type_name("Call"), call.method, call.target, call.body, call.from,
               call.uid, call.pid, call.caller);
}

template <class Inspector>
typename Inspector::result_type inspect(Inspector& visit, Answer& answer) {
  return visit(caf::meta::type_name("Answer"), answer.status, answer.content_type, answer.body);
}

using Serves = caf::replies_to<Call>::with<Answer>;

// What a node's port leads to.
using Port = caf::typed_actor<Serves>;

}  // namespace troupe::wire

namespace troupe {

struct CallPeer {
  using Reply = wire::Answer;
  std::string node;
  wire::Call call;
};

// The control API has answered another node's call.
struct Served {
  std::uint64_t call = 0;
  wire::Answer answer;
};

using ClusterPeerActor = Inspectable::extend<Answers<CallPeer>, wire::Serves,
                                             caf::reacts_to<Served>, caf::reacts_to<Committed>,
                                             caf::reacts_to<Reconfigured>, caf::reacts_to<Wake>>;

}  // namespace troupe
