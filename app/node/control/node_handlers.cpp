#include <csignal>

#include <unistd.h>

#include "actors/dispatcher/budget_windows.hpp"
#include "app/api/delivery_json.hpp"
#include "app/api/node_json.hpp"
#include "app/api/run_filter.hpp"
#include "app/api/trigger_json.hpp"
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

std::vector<TriggerSummary> summaries_of(const Config& config, const FindLastRuns::Reply& last_runs,
                                         const std::vector<RulePause>& pauses) {
  std::vector<TriggerSummary> summaries;
  for (const auto& trigger : config.triggers) {
    auto& summary = summaries.emplace_back(trigger_summary(trigger, pauses));
    if (const auto last = last_runs.find(trigger.id); last != last_runs.end()) {
      summary.last_run = last->second;
    }
  }
  return summaries;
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

void list_triggers(const Exchange& exchange) {
  const auto config = exchange.node.context().config.get();
  FindLastRuns request;
  for (const auto& trigger : config->triggers) {
    request.triggers.push_back(trigger.id);
  }
  exchange.node.readers().read(
      ListRulePauses{}, [exchange, config, request](const Result<std::vector<RulePause>>& pauses) {
        if (!pauses) {
          exchange.refuse(pauses.error());
          return;
        }
        exchange.read(request, [config, pauses](const auto& last_runs) {
          return triggers_view(summaries_of(*config, last_runs, *pauses));
        });
      });
}

void list_deliveries(const Exchange& exchange) {
  const auto filter = run_filter("", exchange.parameter("limit"));
  filter ? exchange.read(ListDeliveries{filter->limit}, deliveries_view)
         : exchange.refuse(filter.error());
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
  const auto rule = read_resume_request(exchange.body, *exchange.node.context().config.get());
  if (!rule) {
    exchange.refuse({Fault::invalid, describe(rule.error())});
    return;
  }
  if (*rule) {
    exchange.relay(exchange.node.context().store, ResumeRule{**rule}, resumed_view);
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
