// This file reads records from the local project's store and state folder.

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "actors/store/transactions.hpp"
#include "app/cli/history.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/records.hpp"
#include "drivers/attempts/run_changes.hpp"
#include "drivers/secrets/secrets.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe::cli {
namespace {

class StoreRecords final : public Records {
 public:
  explicit StoreRecords(const Invocation& call) : call_(call) {}

  Result<WithJson<std::vector<RunRecord>>> runs(const ListRuns& filter) override {
    return list(filter).map([&](std::vector<RunRecord> found) {
      auto json = runs_view(found, found.empty() ? "" : history()->state);
      return WithJson<std::vector<RunRecord>>{std::move(found), std::move(json)};
    });
  }

  Result<std::vector<Delivery>> deliveries(const ListDeliveries& filter) override {
    return list(filter);
  }

  Result<std::vector<CostGroup>> costs(CostBasis by, int days) override {
    return call_.config().and_then(
        [&](const Config& config) { return list(SumCosts{by, {days, config.timezone}}); });
  }

  Result<std::vector<TriggerSummary>> rules() override {
    return call_.config().map([&](const Config& config) {
      const auto pauses = pauses_of(config);
      std::vector<TriggerSummary> summaries;
      for (const auto& trigger : config.triggers) {
        summaries.push_back(trigger_summary(trigger, pauses));
      }
      return summaries;
    });
  }

  // A cluster's nodes are read from its database, which works while this machine's node is down.
  Result<std::vector<NodeSummary>> nodes() override {
    if (history() && !history()->node.empty()) {
      return read(ListNodes{}).map(nodes_view).map(read_nodes);
    }
    return running_node(call_).and_then(
        [](ApiClient node) { return api_records(std::move(node))->nodes(); });
  }

  Result<Delivery> delivery(const std::string& id) override { return read(FindDelivery{id}); }

  Result<RunHistory> find(const std::string& id) override { return read(FindRun{{id}}); }

  Result<WithJson<RunDetails>> details(const std::string& id) override {
    return read(ShowRun{{id}}).map([&](RunHistory found) {
      auto report = report_of(found.run);
      auto json = history_view(found, history()->state, report);
      return WithJson<RunDetails>{{std::move(found), std::move(report), history()->state},
                                  std::move(json)};
    });
  }

  Result<LogPiece> log(const RunRecord& run, const LogPosition& position) override {
    if (const auto node = history()->other_node_of(run, position.attempt)) {
      return through_own_node(*node).and_then(
          [&](const auto& api) { return api->log(run, position); });
    }
    const AttemptFolder folder(history()->state, {run.id, position.attempt});
    return read_log(position.stream == "stdout" ? folder.stdout_log() : folder.stderr_log(),
                    position.offset);
  }

  Result<Transcript> transcript(const RunRecord& run, const TranscriptQuery& query) override {
    if (const auto node = history()->other_node_of(run, query.attempt)) {
      return through_own_node(*node).and_then(
          [&](const auto& api) { return api->transcript(run, query); });
    }
    return secrets_of_run(run.id).and_then([&](const std::vector<std::string>& secrets) {
      return read_transcript(history()->state, run, query, secrets);
    });
  }

  Result<Done> write_diff(const RunHistory& found, int fd) override {
    const auto source = changes_source(found);
    if (source.final && !source.layer) {
      return fail(Fault::conflict, fmt::format("run {} had no private workspace", source.run.text));
    }
    if (source.node && !history()->node.empty() && source.node != history()->node) {
      return through_own_node(*source.node).and_then([&](const auto& api) {
        return api->write_diff(found, fd);
      });
    }
    return secrets_of_run(source.run).and_then([&](const std::vector<std::string>& secrets) {
      return write_run_diff(history()->state, source, {Audience::admin, secrets}, fd);
    });
  }

 private:
  // The store is opened at its first use, since the rules can be listed without it.
  Result<History>& history() {
    if (!history_) {
      history_.emplace(History::open(call_));
    }
    return *history_;
  }

  template <class Request>
  Result<typename Request::Reply> read(const Request& request) {
    return history() ? history()->store.execute(request) : failure_of(history());
  }

  template <class Request>
  Result<typename Request::Reply> list(const Request& request) {
    const bool has_no_store = !history() && history().error().fault == Fault::not_found;
    return has_no_store ? typename Request::Reply() : read(request);
  }

  std::vector<RulePause> pauses_of(const Config& config) {
    if (std::ranges::none_of(config.triggers,
                             [](const Trigger& rule) { return rule.repositories.has_value(); })) {
      return {};
    }
    const auto pauses = list(ListRulePauses{});
    if (!pauses) {
      tell("note: the rules' pauses cannot be read: " + pauses.error().message);
    }
    return pauses.value_or(std::vector<RulePause>());
  }

  // Only this machine's node can reach the other nodes of its cluster.
  Result<std::unique_ptr<Records>> through_own_node(const std::string& other) {
    return ApiClient::connect(history()->state)
        .map(api_records)
        .map_error([&](const Failure& failure) {
          return Failure{failure.fault,
                         fmt::format("the run's files are on {}, and {}", other, failure.message)};
        });
  }

  std::optional<std::string> report_of(const RunRecord& run) {
    const auto other = history()->other_node_of(run);
    if (!other || run.state == RunState::running) {
      return read_report(run, history()->state);
    }
    const auto record = ApiClient::connect(history()->state).and_then([&](ApiClient own) {
      return own.get(on_node("/v1/runs/" + run.id.text, *other));
    });
    if (!record) {
      tell(fmt::format("any report is on {}: {}", *other, record.error().message));
    }
    return record ? read_run_details(*record).report : std::nullopt;
  }

  Result<std::vector<std::string>> secrets_of_run(const RunId& run) {
    return read(FindSpec{run}).map(secrets_of).map(readable_secrets);
  }

  const Invocation& call_;
  std::optional<Result<History>> history_;
};

}  // namespace

std::unique_ptr<Records> store_records(const Invocation& call) {
  return std::make_unique<StoreRecords>(call);
}

}  // namespace troupe::cli
