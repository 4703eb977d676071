#include <fmt/core.h>

#include "actors/worker/verdicts.hpp"
#include "app/api/run_filter.hpp"
#include "app/api/run_json.hpp"
#include "app/api/stream_json.hpp"
#include "app/node/control/access_rules.hpp"
#include "app/node/control/exchange.hpp"
#include "drivers/attempts/exit_marker.hpp"
#include "drivers/attempts/logs.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

const Slot<StoreActor>& store(const Exchange& exchange) { return exchange.node.context().store; }

Result<std::optional<RunState>> stated_status(const std::string& body) {
  const auto json = Json::parse(body.empty() ? "{}" : body, nullptr, false);
  if (json == Json::object()) {
    return std::optional<RunState>();
  }
  for (const auto state : {RunState::completed, RunState::failed, RunState::cancelled}) {
    if (json == Json{{"status", state}}) {
      return std::optional(state);
    }
  }
  return fail(Fault::invalid, "the status must be completed, failed or cancelled");
}

Result<FinishAttempt> collection(const RunRecord& run, std::optional<RunState> stated,
                                 const std::filesystem::path& state) {
  if (run.state != RunState::manual_required) {
    return fail(Fault::conflict,
                fmt::format("run {} is {}; only a run that is manual_required can be collected",
                            run.id.text, name_of(run.state)));
  }
  FinishAttempt finish{.attempt = {run.id, run.attempts.back().number},
                       .by = Recorder::user,
                       .ended_at = wall_time(),
                       .has_outbox = true};
  const auto file = AttemptFolder(state, finish.attempt).marker();
  if (stated) {
    finish.verdict = {*stated, Reason::collected};
  } else if (const auto marker = read_marker(file).value_or(std::nullopt)) {
    finish.verdict = judge(*marker);
  } else {
    return fail(Fault::conflict,
                fmt::format("there is no valid exit marker at {}; write one, or say how the run "
                            "ended with --status completed or --status failed",
                            file.string()));
  }
  return finish;
}

}  // namespace

void list_runs(const Exchange& exchange) {
  auto filter = run_filter(exchange.query, max_list_for(exchange.caller));
  if (!filter) {
    exchange.refuse(filter.error());
    return;
  }
  filter->scope = exchange.caller.scope;
  exchange.read(*filter, exchange.views());
}

// Any node has the record, but only the node that ran the last attempt has the report.
void show_run(const Exchange& exchange) {
  exchange.node.readers().read(
      ShowRun{{exchange.subject}}, [exchange](const Result<RunHistory>& found) {
        if (!found) {
          exchange.refuse(found.error());
          return;
        }
        const auto answer = [exchange, history = *found] {
          exchange.answer(exchange.views()(history, read_report(history.run, exchange.state())));
        };
        const auto node = exchange.other_node_of(found->run);
        if (node && exchange.method == "GET" && has_ended(found->run.state)) {
          exchange.pass_to(*node, answer);
        } else {
          answer();
        }
      });
}

void show_log(const Exchange& exchange) {
  auto query = exchange.query;
  const auto attempt = reading::parse_number<int>(query["attempt"]);
  const auto offset = reading::parse_number<std::int64_t>(query["offset"]).value_or(-1);
  const bool errors = query["stream"] == "stderr";
  if (!attempt || offset < 0 || (!errors && query["stream"] != "stdout")) {
    exchange.refuse({Fault::invalid, "give `attempt`, `offset`, and as `stream` stdout or stderr"});
    return;
  }
  exchange.node.readers().read(FindRun{{exchange.subject}}, [=](const Result<RunHistory>& found) {
    if (!found) {
      exchange.refuse(found.error());
    } else if (const auto node = exchange.other_node_of(found->run, attempt)) {
      exchange.pass_to(*node);
    } else {
      const AttemptFolder folder(exchange.state(), {found->run.id, *attempt});
      exchange.answer(
          log_view(read_log(errors ? folder.stderr_log() : folder.stdout_log(), offset)));
    }
  });
}

void cancel_run(const Exchange& exchange) {
  exchange.relay(store(exchange), CancelRun{{exchange.subject}, exchange.node.context().on_demand},
                 exchange.views());
}

void retry_run(const Exchange& exchange) {
  exchange.relay(store(exchange), RetryRun{{exchange.subject}, exchange.node.context().on_demand},
                 exchange.views());
}

void apply_changes(const Exchange& exchange) {
  exchange.relay(
      store(exchange),
      MoveChanges{{exchange.subject}, ChangeIntent::apply, exchange.node.context().on_demand},
      exchange.views(), 202);
}

void undo_changes(const Exchange& exchange) {
  exchange.relay(store(exchange), MoveChanges{{exchange.subject}, ChangeIntent::undo},
                 exchange.views(), 202);
}

void dismiss_run(const Exchange& exchange) {
  exchange.relay(store(exchange), DismissRun{{exchange.subject}}, exchange.views());
}

void collect_run(const Exchange& exchange) {
  const auto stated = stated_status(exchange.body);
  if (!stated) {
    exchange.refuse(stated.error());
    return;
  }
  exchange.node.readers().read(FindRun{{exchange.subject}}, [exchange, stated](
                                                                const Result<RunHistory>& found) {
    if (const auto node = found ? exchange.other_node_of(found->run) : std::nullopt) {
      exchange.pass_to(*node);
      return;
    }
    auto finish = found.and_then([&](const RunHistory& history) {
      return collection(history.run, *stated, exchange.state());
    });
    if (!finish) {
      exchange.refuse(finish.error());
      return;
    }
    finish->who = exchange.caller.name;
    call(exchange.node.system(), store(exchange), *finish, [exchange](const Result<Done>& stored) {
      stored ? show_run(exchange) : exchange.refuse(stored.error());
    });
  });
}

}  // namespace troupe
