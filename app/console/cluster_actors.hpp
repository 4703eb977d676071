#pragma once

#include <future>
#include <map>
#include <string>
#include <vector>

#include "app/api/client.hpp"
#include "app/console/model/protocol.hpp"

namespace troupe::console {

// Lists the actors of every node. Each other node is asked on a thread of its own, so that one
// which does not answer holds nothing up.
class ClusterActors {
 public:
  // The actors of the console's own node come first.
  Result<ActorList> list(ApiClient& own);

 private:
  using Listed = Result<std::vector<ActorSummary>>;

  struct Peer {
    std::future<Listed> asked;
    Instant asked_at;
    Listed last = std::vector<ActorSummary>();
  };

  void ask(const NodeAddress& own, const NodeSummary& node);
  const Listed& latest_of(const std::string& node);

  std::map<std::string, Peer> peers_;
};

// Returns the API's target for an action on the actor with this key, on whichever node it is.
std::string actor_target(const std::string& key, const std::string& action);

}  // namespace troupe::console
