#include <csignal>

#include <unistd.h>

#include "actors/dispatcher/budget_windows.hpp"
#include "app/api/node_json.hpp"
#include "app/api/trigger_json.hpp"
#include "app/node/control/access_rules.hpp"
#include "app/node/control/exchange.hpp"
#include "app/node/metrics.hpp"
#include "messages/actors/inspector.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

Instant today(const Exchange& exchange) {
  const auto& node = exchange.node.context();
  return day_start(node.config.get()->timezone, node.now());
}

NodeInfo info_of(Node& node) {
  return {.name = node.context().name,
          .pid = ::getpid(),
          .config = node.context().config.get()->file,
          .on_demand = node.mode() == NodeMode::on_demand};
}

auto status_of(Node& node) {
  return [&node](const RunCounts& census) {
    return status_view({info_of(node), census, daily_budget(node.context().config.get()->budgets)});
  };
}

View actor_rows_view(const std::vector<ActorRow>& rows) {
  std::vector<ActorSummary> actors;
  actors.reserve(rows.size());
  for (const auto& [actor, parent, state, status] : rows) {
    actors.push_back({.name = actor.name,
                      .kind = actor.kind,
                      .parent = parent,
                      .state = state,
                      .mailbox = static_cast<std::int64_t>(status.mailbox),
                      .handled = static_cast<std::int64_t>(status.handled),
                      .restarts = actor.restarts,
                      .uptime_seconds = status.uptime / std::chrono::seconds(1),
                      .detail = status.detail});
  }
  return actors_view(actors);
}

}  // namespace

// This asks no actor, so that a client can connect to a node whose store is stuck.
void show_identity(const Exchange& exchange) {
  exchange.answer(node_info_view(info_of(exchange.node)));
}

void show_status(const Exchange& exchange) {
  exchange.read(CountRuns{today(exchange)}, status_of(exchange.node));
}

void show_defaults(const Exchange& exchange) {
  exchange.answer(defaults_view(defaults_of(*exchange.node.context().config.get())));
}

void show_metrics(const Exchange& exchange) {
  gather_metrics(exchange.node, [exchange](const Result<http::Response>& metrics) {
    metrics ? exchange.respond(*metrics) : exchange.refuse(metrics.error());
  });
}

void pause_node(const Exchange& exchange) {
  exchange.relay(exchange.node.context().store, SetPaused{true, today(exchange)},
                 status_of(exchange.node));
}

void resume_node(const Exchange& exchange) {
  const auto config = exchange.node.context().config.get();
  const auto& caller = exchange.caller;
  const auto body = caller.role == AccessRole::admin
                        ? exchange.body
                        : as_rule_request(exchange.body, *config, caller.scope);
  if (!body) {
    exchange.refuse(body.error());
    return;
  }
  const auto rule = read_resume_request(*body, *config);
  if (!rule) {
    exchange.refuse({Fault::invalid, describe(rule.error())});
    return;
  }
  if (*rule) {
    exchange.relay(exchange.node.context().store, ResumeRule{**rule, caller.scope}, resumed_view);
    return;
  }
  exchange.relay(exchange.node.context().store, SetPaused{false, today(exchange)},
                 status_of(exchange.node));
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
  exchange.relay(exchange.node.context().registry.slot<InspectorActor>(), ListActors{},
                 actor_rows_view);
}

void kill_actor(const Exchange& exchange) {
  exchange.relay(exchange.node.context().registry.slot<InspectorActor>(),
                 KillActor{exchange.subject},
                 [name = exchange.subject](Done) { return View{{"killed", name}}; });
}

void trace_actor(const Exchange& exchange) {
  const auto given = exchange.parameter("after");
  const auto after = reading::parse_number<std::uint64_t>(given);
  const auto page = after || given.empty()
                        ? exchange.node.context().tracer.read(exchange.subject, after)
                        : fail(Fault::invalid, "`after` must be the `next` of an earlier answer");
  page ? exchange.answer(trace_view(*page)) : exchange.refuse(page.error());
}

}  // namespace troupe
