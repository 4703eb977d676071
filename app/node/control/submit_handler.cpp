// POST /v1/runs, whose runs work in folders or on hosted repositories.

#include <utility>

#include "actors/runs/hosted_runs.hpp"
#include "actors/runs/new_run.hpp"
#include "app/node/control/access_rules.hpp"
#include "app/node/control/exchange.hpp"
#include "messages/actors/watcher.hpp"

namespace troupe {
namespace {

// The command line waits for a minute, and no run may be stored after it has given up.
constexpr Duration survey_timeout = std::chrono::seconds(45);

using SharedConfig = std::shared_ptr<const Config>;

HostedRequest hosted_request_of(const RunRequest& request) {
  return {
      request.spec, request.repositories.value().each, {.trigger = request.trigger}, request.key};
}

// The request must need no survey, so its patterns are all plain names.
void add_runs(RunRequest request, const Config& config, std::vector<NewRun>& runs) {
  if (!request.repositories) {
    runs.push_back(
        new_run(std::move(request.spec), {.trigger = request.trigger}, request.key, config));
    return;
  }
  const auto wanted = hosted_request_of(request);
  for (const auto& name : request.repositories->patterns) {
    runs.push_back(hosted_run(wanted, {name}, config));
  }
  if (request.repositories->patterns.size() == 1) {
    runs.back().key = request.key;
  }
}

View answer_of(const Exchange& exchange, const StartedRuns& started, bool is_list) {
  auto view = exchange.views()(started);
  if (!is_list) {
    return std::move(view["runs"].front());
  }
  return exchange.parameter("skipped") == "true" ? std::move(view) : std::move(view["runs"]);
}

// The answer's copy of the exchange needs no body, which may be megabytes long.
Exchange without_body(Exchange exchange) {
  exchange.body = std::string();
  return exchange;
}

void store_runs(const Exchange& exchange, std::vector<NewRun> runs, bool is_list) {
  for (auto& run : runs) {
    run.on_demand = exchange.node.context().on_demand;
  }
  exchange.relay(
      exchange.node.context().store, SubmitRuns{std::move(runs)},
      [exchange = without_body(exchange), is_list](const std::vector<Submitted>& stored) {
        return answer_of(exchange, {stored}, is_list);
      },
      201);
}

// Unlike a tick, a request by hand starts all of its runs or none.
void store_surveyed(const Exchange& exchange, const HostedRequest& wanted,
                    const RepositorySurvey& survey, const Config& config) {
  if (!survey.failed.empty()) {
    const auto& error = survey.failed.begin()->second;
    const bool may_pass = error.kind == ForgeError::Kind::transient;
    exchange.refuse({may_pass ? Fault::unavailable : Fault::invalid, error.message});
    return;
  }
  std::vector<NewRun> runs;
  runs.reserve(survey.found.size());
  for (const auto& repository : survey.found) {
    runs.push_back(hosted_run(wanted, repository, config));
  }
  store_runs(exchange, std::move(runs), true);
}

void store_tick(const Exchange& exchange, RuleTick tick) {
  for (auto& [run, refusal] : tick.start.runs) {
    run.on_demand = exchange.node.context().on_demand;
  }
  exchange.relay(
      exchange.node.context().store, std::move(tick.start),
      [exchange, postponed = std::move(tick.postponed)](StartedRuns started) {
        started.skipped.insert(started.skipped.end(), postponed.begin(), postponed.end());
        return answer_of(exchange, started, true);
      },
      201);
}

void survey_and_store(const Exchange& exchange, const RunRequest& request,
                      const SharedConfig& config) {
  const auto& [each, patterns] = request.repositories.value();
  call(
      exchange.node.system(),
      exchange.node.context().registry.slot<ForgeWatcherActor>(each.forge.text),
      SurveyRepositories{patterns, request.trigger},
      [exchange, config, wanted = hosted_request_of(request)](Result<RepositorySurvey> survey) {
        if (!survey) {
          exchange.refuse(survey.error());
        } else if (wanted.origin.trigger) {
          store_tick(
              exchange,
              plan_tick(wanted, survey_within(std::move(*survey), exchange.caller.scope), *config));
        } else {
          store_surveyed(exchange, wanted, *survey, *config);
        }
      },
      survey_timeout);
}

Result<RunRequests> permitted_requests(const Exchange& exchange, const Config& config) {
  if (exchange.caller.role == AccessRole::admin) {
    return requested_runs(exchange.body, config);
  }
  return as_rule_request(exchange.body, config, exchange.caller.scope)
      .and_then([&](const std::string& body) { return requested_runs(body, config); });
}

}  // namespace

void submit_runs(const Exchange& exchange) {
  const auto config = exchange.node.context().config.get();
  auto requests = permitted_requests(exchange, *config);
  if (!requests) {
    exchange.refuse(requests.error());
    return;
  }
  if (requests->runs.size() == 1 && needs_survey(requests->runs.front())) {
    survey_and_store(exchange, requests->runs.front(), config);
    return;
  }
  std::vector<NewRun> runs;
  for (auto& request : requests->runs) {
    add_runs(std::move(request), *config, runs);
  }
  store_runs(exchange, std::move(runs), requests->is_list);
}

}  // namespace troupe
