#include <csignal>

#include <unistd.h>

#include "actors/dispatcher/budget_windows.hpp"
#include "app/api/exchange.hpp"
#include "app/api/run_filter.hpp"
#include "app/views/delivery_views.hpp"
#include "app/views/trigger_json.hpp"
#include "app/web/monitoring_handlers.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

Instant today(const Exchange& exchange) {
  const auto& node = exchange.node.context();
  return day_start(node.config.get()->timezone, node.now());
}

View identity_view(Node& node) {
  return {{"node", node.context().name},
          {"pid", ::getpid()},
          {"config", node.context().config.get()->file},
          {"onDemand", node.mode() == NodeMode::on_demand}};
}

auto status_view(Node& node) {
  return [&node](const Census& census) {
    View runs;
    for (const auto& [state, count] : census.runs) {
      runs[std::string(name_of(state))] = count;
    }
    const auto budget = daily_budget(node.context().config.get()->budgets);
    auto view = identity_view(node);
    view["paused"] = census.paused;
    view["runs"] = runs;
    view["today"] = {{"usd", census.today.usd},
                     {"starts", census.today.starts},
                     {"budget", {{"usd", budget.usd}, {"starts", budget.starts}}}};
    return view;
  };
}

View last_run_view(const LastRun& run) {
  return {{"id", run.id.text},
          {"state", run.state},
          {"reason", run.reason},
          {"createdAt", format_instant(run.created_at)}};
}

View triggers_view(const Config& config, const FindLastRuns::Reply& last_runs) {
  View list = View::array();
  for (const auto& trigger : config.triggers) {
    auto view = trigger_view(trigger);
    const auto named = view.value("runs", "");
    const auto last = last_runs.find(trigger.id);
    view["work"] = named.empty() ? trigger.run.task.substr(0, trigger.run.task.find('\n')) : named;
    view["lastRun"] = last == last_runs.end() ? View() : last_run_view(last->second);
    list.push_back(std::move(view));
  }
  return list;
}

View trace_view(const TracePage& page) {
  View entries = View::array();
  for (const auto& [at, type, id, run] : page.entries) {
    entries.push_back({{"at", format_instant(at)},
                       {"type", type},
                       {"id", id},
                       {"run", run ? View(run->text) : View()}});
  }
  return {{"next", page.next},
          {"began", page.began},
          {"dropped", page.dropped},
          {"entries", std::move(entries)}};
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

// It needs no actor, so that a client can still reach a node whose store is stuck.
void show_identity(const Exchange& exchange) { exchange.answer(identity_view(exchange.node)); }

void show_status(const Exchange& exchange) {
  exchange.relay(exchange.node.context().store, CountRuns{today(exchange)},
                 status_view(exchange.node));
}

void list_triggers(const Exchange& exchange) {
  const auto config = exchange.node.context().config.get();
  FindLastRuns request;
  for (const auto& trigger : config->triggers) {
    request.triggers.push_back(trigger.id);
  }
  exchange.relay(exchange.node.context().store, std::move(request),
                 [config](const auto& last_runs) { return triggers_view(*config, last_runs); });
}

void list_deliveries(const Exchange& exchange) {
  const auto filter = run_filter("", exchange.parameter("limit"));
  filter ? exchange.relay(exchange.node.context().store, ListDeliveries{filter->limit},
                          deliveries_view)
         : exchange.refuse(filter.error());
}

void show_metrics(const Exchange& exchange) {
  gather_metrics(exchange.node, [exchange](const Result<http::Response>& metrics) {
    metrics ? exchange.respond(*metrics) : exchange.refuse(metrics.error());
  });
}

void pause_node(const Exchange& exchange) {
  exchange.relay(exchange.node.context().store, SetPaused{true, today(exchange)},
                 status_view(exchange.node));
}

void resume_node(const Exchange& exchange) {
  exchange.relay(exchange.node.context().store, SetPaused{false, today(exchange)},
                 status_view(exchange.node));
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

void trace_actor(const Exchange& exchange) {
  const auto given = exchange.parameter("after");
  const auto after = reading::parse_number<std::uint64_t>(given);
  const auto page = after || given.empty()
                        ? exchange.node.context().tracer.read(exchange.subject, after)
                        : fail(Fault::invalid, "`after` must be the `next` of an earlier answer");
  page ? exchange.answer(trace_view(*page)) : exchange.refuse(page.error());
}

}  // namespace troupe
