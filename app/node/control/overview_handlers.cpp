// These handlers list what is going on, as far as the caller's scope reaches.

#include <algorithm>

#include "app/api/delivery_json.hpp"
#include "app/api/run_filter.hpp"
#include "app/api/trigger_json.hpp"
#include "app/node/control/access_rules.hpp"
#include "app/node/control/exchange.hpp"

namespace troupe {
namespace {

View rules_view(const Config& config, const FindLastRuns& visible,
                const FindLastRuns::Reply& last_runs, std::vector<RulePause> pauses) {
  std::erase_if(pauses, [&](const RulePause& pause) { return !is_within(pause, visible.scope); });
  std::vector<TriggerSummary> summaries;
  for (const auto& rule : config.triggers) {
    if (std::ranges::count(visible.triggers, rule.id) == 0) {
      continue;
    }
    auto& summary = summaries.emplace_back(trigger_summary(rule, pauses));
    if (visible.scope && rule.repositories) {
      summary.repositories = patterns_within(rule, *visible.scope);
    }
    if (const auto last = last_runs.find(rule.id); last != last_runs.end()) {
      summary.last_run = last->second;
    }
  }
  return triggers_view(summaries);
}

// A rule that applies to none of the caller's repositories is not named.
std::vector<Delivery> with_visible_rules(std::vector<Delivery> deliveries, const Config& config,
                                         const Scope& scope) {
  const auto visible = visible_rules(config, scope);
  for (auto& delivery : deliveries) {
    std::erase_if(delivery.trials, [&](const RuleResult& trial) {
      return scope && std::ranges::count(visible, trial.trigger) == 0;
    });
  }
  return deliveries;
}

}  // namespace

void show_inbox(const Exchange& exchange) {
  const auto& caller = exchange.caller;
  exchange.read(
      ListInbox{caller.scope, visible_rules(*exchange.node.context().config.get(), caller.scope),
                caller.role == AccessRole::admin},
      exchange.views());
}

// Each node reads the whole cluster's journal, so a stream is never passed on. The header tells
// nginx not to hold events back.
void stream_events(const Exchange& exchange) {
  auto& streams = exchange.node.event_streams();
  if (!exchange.peer.node.empty()) {
    exchange.refuse({Fault::invalid, "every node has the same events; leave out `node`"});
  } else if (!streams.has_room_for(exchange.caller)) {
    exchange.refuse({Fault::unavailable, "too many event streams are open; close some"});
  } else {
    exchange.respond({.body = "retry: 500\n\n",
                      .content_type = "text/event-stream",
                      .headers = {{"X-Accel-Buffering", "no"}},
                      .stream = [&streams, caller = exchange.caller](auto stream) {
                        streams.add(caller, std::move(stream));
                      }});
  }
}

void list_repositories(const Exchange& exchange) {
  exchange.read(ListRepositories{}, [config = exchange.node.context().config.get(),
                                     scope = exchange.caller.scope](const auto& stored) {
    std::set<std::string> names;
    for (const auto& [forge, settings] : config->forges) {
      for (const auto& name : known_repositories(forge, *config, stored)) {
        if (covers(scope, RepositoryName{forge, name})) {
          names.insert(name);
        }
      }
    }
    return View(names);
  });
}

void list_triggers(const Exchange& exchange) {
  const auto config = exchange.node.context().config.get();
  const FindLastRuns visible{visible_rules(*config, exchange.caller.scope), exchange.caller.scope};
  exchange.node.readers().read(
      ListRulePauses{}, [exchange, config, visible](const Result<std::vector<RulePause>>& pauses) {
        if (!pauses) {
          exchange.refuse(pauses.error());
          return;
        }
        exchange.read(visible, [config, visible, pauses](const auto& last_runs) {
          return rules_view(*config, visible, last_runs, *pauses);
        });
      });
}

void list_deliveries(const Exchange& exchange) {
  auto filter = delivery_filter(exchange.query, max_list_for(exchange.caller));
  if (!filter) {
    exchange.refuse(filter.error());
    return;
  }
  filter->scope = exchange.caller.scope;
  exchange.read(*filter, [config = exchange.node.context().config.get(),
                          scope = filter->scope](const std::vector<Delivery>& deliveries) {
    return deliveries_view(with_visible_rules(deliveries, *config, scope));
  });
}

void show_delivery(const Exchange& exchange) {
  exchange.read(FindDelivery{exchange.subject}, delivery_view);
}

}  // namespace troupe
