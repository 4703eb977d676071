// These handlers list, drain and remove a cluster's nodes, and pass requests between them.

#include "app/api/access_json.hpp"
#include "app/api/node_json.hpp"
#include "app/node/control/exchange.hpp"
#include "app/node/control/routes.hpp"

namespace troupe {
namespace {

void set_draining(const Exchange& exchange, bool draining) {
  if (!exchange.node.context().config.get()->cluster) {
    exchange.refuse({Fault::conflict, "this node is in no cluster; `troupe pause` stops new work"});
    return;
  }
  exchange.relay(exchange.node.context().store, DrainNode{exchange.subject, draining},
                 [name = exchange.subject, draining](Done) {
                   return View{{"name", name}, {"draining", draining}};
                 });
}

}  // namespace

void Exchange::pass_to(const std::string& name, std::function<void()> otherwise) const {
  auto& context = node.context();
  if (!context.config.get()->cluster) {
    refuse({Fault::invalid, "there is no node " + name + "; the only node is " + context.name});
  } else if (!peer.node.empty()) {  // A request is passed on only once, to prevent a loop.
    otherwise ? otherwise()
              : refuse({Fault::conflict, context.name + " got a request that is for " + name});
  } else {
    call(node.system(), context.registry.slot<ClusterPeerActor>(),
         CallPeer{name,
                  {method, target, body, context.name, peer.uid, peer.pid, caller_text(caller)}},
         [exchange = *this, otherwise = std::move(otherwise)](Result<wire::Answer> answer) {
           if (answer) {
             exchange.respond({answer->status, std::move(answer->body), answer->content_type});
           } else {
             otherwise ? otherwise() : exchange.refuse(answer.error());
           }
         });
  }
}

void answer_peer(Node& node, wire::Call call, std::function<void(wire::Answer)> then) {
  HttpRequest request(
      {std::move(call.method),
       std::move(call.target),
       std::move(call.body),
       {call.uid, call.pid, std::move(call.from)}},
      [then = std::move(then)](http::Response response) {
        then({response.status, std::move(response.content_type), std::move(response.body)});
      });
  route(node, std::move(request), read_caller(call.caller));
}

void list_nodes(const Exchange& exchange) {
  const auto& node = exchange.node.context();
  if (node.config.get()->cluster) {
    exchange.read(ListNodes{}, nodes_view);
    return;
  }
  exchange.read(CountRuns{node.now()}, [&node](const RunCounts& census) {
    return nodes_view({{.facts = {.name = node.name, .slots = node.config.get()->concurrency},
                        .state = census.paused ? NodeState::paused : NodeState::running,
                        .running = static_cast<int>(census.runs.at(RunState::running))}});
  });
}

void drain_node(const Exchange& exchange) { set_draining(exchange, true); }

void undrain_node(const Exchange& exchange) { set_draining(exchange, false); }

void remove_node(const Exchange& exchange) {
  if (!exchange.node.context().config.get()->cluster) {
    exchange.refuse({Fault::conflict, "this node is in no cluster"});
    return;
  }
  exchange.relay(exchange.node.context().store, RemoveNode{exchange.subject},
                 [name = exchange.subject](const std::vector<RunId>& roots) {
                   View ended = View::array();
                   for (const auto& root : roots) {
                     ended.push_back(root.text);
                   }
                   return View{{"name", name}, {"ended", ended}};
                 });
}

}  // namespace troupe
