#include "app/console/cluster_actors.hpp"

#include <chrono>

#include "drivers/http/url_encoding.hpp"

namespace troupe::console {
namespace {

constexpr auto usual_answer_time = std::chrono::milliseconds(250);
constexpr auto longest_answer_time = std::chrono::seconds(3);

// A node that gives no list is shown as the root of its tree, with the cause.
void add_actors(ActorList& list, const std::string& node,
                const Result<std::vector<ActorSummary>>& listed) {
  if (!listed) {
    list.actors.push_back({{.name = "node-supervisor",
                            .kind = "supervisor",
                            .state = ActorState::unresponsive,
                            .detail = listed.error().message},
                           0,
                           node});
    return;
  }
  for (const auto& actor : *listed) {
    list.actors.push_back({actor, 0, node});
  }
}

}  // namespace

Result<ActorList> ClusterActors::list(ApiClient& own) {
  const auto actors = own.get("/v1/actors").map(read_actors);
  if (!actors) {
    return failure_of(actors);
  }
  ActorList list{wall_time()};
  add_actors(list, "", actors);
  auto others = own.get("/v1/nodes").map(read_nodes).value_or(std::vector<NodeSummary>());
  std::erase_if(others, [&](const NodeSummary& node) { return node.name == own.info().name; });
  for (const auto& node : others) {
    ask(own.address(), node);
  }
  for (const auto& node : others) {
    add_actors(list, node.name, latest_of(node.name));
  }
  return list;
}

void ClusterActors::ask(const NodeAddress& own, const NodeSummary& node) {
  auto& peer = peers_[node.name];
  if (node.state == NodeState::lost) {
    peer.last = fail(Fault::unavailable, "the node is lost");
  } else if (!peer.asked.valid()) {
    peer.asked_at = wall_time();
    peer.asked = std::async(std::launch::async, [own, name = node.name] {
      return ApiClient::connect(own)
          .and_then([&](ApiClient client) { return client.get(on_node("/v1/actors", name)); })
          .map(read_actors);
    });
  }
}

const ClusterActors::Listed& ClusterActors::latest_of(const std::string& node) {
  auto& peer = peers_[node];
  if (!peer.asked.valid()) {
    return peer.last;
  }
  const auto waited = wall_time() - peer.asked_at;
  if (peer.asked.wait_for(usual_answer_time - waited) == std::future_status::ready) {
    peer.last = peer.asked.get();
  } else if (waited > longest_answer_time && peer.last) {
    peer.last = fail(Fault::unavailable, "the node does not answer");
  }
  return peer.last;
}

std::string actor_target(const std::string& key, const std::string& action) {
  const auto [name, node] = name_and_node(key);
  return on_node("/v1/actors/" + http::url_encoded(name) + '/' + action, node);
}

}  // namespace troupe::console
