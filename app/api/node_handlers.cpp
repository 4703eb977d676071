#include <csignal>

#include <unistd.h>

#include "app/api/exchange.hpp"

namespace troupe {
namespace {

auto status_view(Node& node) {
  return [&node](const Census& census) {
    View runs;
    for (const auto& [state, count] : census.runs) {
      runs[std::string(name_of(state))] = count;
    }
    return View{{"node", node.context().name},
                {"paused", census.paused},
                {"runs", runs},
                {"pid", ::getpid()},
                {"config", node.context().config.get()->file},
                {"onDemand", node.mode() == NodeMode::on_demand}};
  };
}

View actors_view(const std::vector<ActorRow>& rows) {
  View list = View::array();
  for (const auto& [actor, parent, state, status] : rows) {
    list.push_back({{"name", actor.name},
                    {"kind", actor.kind},
                    {"parent", parent},
                    {"state", state},
                    {"mailbox", status.mailbox},
                    {"handled", status.handled},
                    {"restarts", actor.restarts},
                    {"uptimeSeconds", status.uptime / std::chrono::seconds(1)},
                    {"detail", status.detail}});
  }
  return list;
}

}  // namespace

void show_status(const Exchange& exchange) {
  exchange.relay(exchange.node.context().store, CountRuns{}, status_view(exchange.node));
}

void pause_node(const Exchange& exchange) {
  exchange.relay(exchange.node.context().store, SetPaused{true}, status_view(exchange.node));
}

void resume_node(const Exchange& exchange) {
  exchange.relay(exchange.node.context().store, SetPaused{false}, status_view(exchange.node));
}

void reload_config(const Exchange& exchange) {
  const auto notices = exchange.node.reload();
  notices ? exchange.answer({{"reloaded", true}, {"notices", *notices}})
          : exchange.refuse(notices.error());
}

void yield_node(const Exchange& exchange) {
  if (exchange.node.mode() != NodeMode::on_demand) {
    exchange.refuse({Fault::conflict, "only a node that was started on demand gives way"});
    return;
  }
  exchange.answer(View::object(), 202);
  ::kill(::getpid(), SIGTERM);
}

void list_actors(const Exchange& exchange) {
  exchange.relay(exchange.node.context().inspector, ListActors{}, actors_view);
}

void kill_actor(const Exchange& exchange) {
  exchange.relay(exchange.node.context().inspector, KillActor{exchange.subject},
                 [name = exchange.subject](Done) { return View{{"killed", name}}; });
}

}  // namespace troupe
