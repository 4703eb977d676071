// This file reads records through a node's API.

#include <fmt/format.h>

#include "app/api/cost_json.hpp"
#include "app/api/delivery_json.hpp"
#include "app/api/diff_client.hpp"
#include "app/api/run_filter.hpp"
#include "app/api/stream_json.hpp"
#include "app/api/transcript_json.hpp"
#include "app/cli/records.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe::cli {
namespace {

class ApiRecords final : public Records {
 public:
  explicit ApiRecords(ApiClient node) : node_(std::move(node)) {}

  Result<WithJson<std::vector<RunRecord>>> runs(const ListRuns& filter) override {
    return node_.get(with_query("/v1/runs", query_of(filter))).map([](View view) {
      return WithJson<std::vector<RunRecord>>{read_runs(view), std::move(view)};
    });
  }

  Result<std::vector<Delivery>> deliveries(const ListDeliveries& filter) override {
    return node_.get(with_query("/v1/deliveries", query_of(filter))).map(read_deliveries);
  }

  Result<std::vector<CostGroup>> costs(CostBasis by, int days) override {
    return node_.get(fmt::format("/v1/costs?by={}&days={}", name_of(by), days))
        .map([&](const View& view) { return read_costs(view, by); });
  }

  Result<std::vector<TriggerSummary>> rules() override {
    return node_.get("/v1/triggers").map(read_triggers);
  }

  Result<std::vector<NodeSummary>> nodes() override {
    return node_.get("/v1/nodes").map(read_nodes);
  }

  Result<Delivery> delivery(const std::string& id) override {
    return node_.get("/v1/deliveries/" + http::url_encoded(id)).map([](const View& view) {
      return read_deliveries(View::array({view})).front();
    });
  }

  Result<RunHistory> find(const std::string& id) override {
    return details(id).map(
        [](WithJson<RunDetails> found) -> RunHistory { return std::move(found.value); });
  }

  Result<WithJson<RunDetails>> details(const std::string& id) override {
    return node_.get("/v1/runs/" + http::url_encoded(id)).map([](View view) {
      return WithJson<RunDetails>{read_run_details(view), std::move(view)};
    });
  }

  Result<LogPiece> log(const RunRecord& run, const LogPosition& position) override {
    return node_
        .get(fmt::format("/v1/runs/{}/log?attempt={}&stream={}&offset={}", run.id.text,
                         position.attempt, position.stream, position.offset))
        .map(read_log_piece);
  }

  Result<Transcript> transcript(const RunRecord& run, const TranscriptQuery& query) override {
    const Query parameters{{"attempt", query.attempt ? std::to_string(*query.attempt) : ""},
                           {"offset", std::to_string(query.offset)},
                           {"tail", query.tail ? "true" : ""}};
    return node_.get(with_query("/v1/runs/" + run.id.text + "/transcript", parameters))
        .map(read_transcript_page);
  }

  Result<Done> write_diff(const RunHistory& history, int fd) override {
    Result<Done> written = Done{};
    return fetch_diff(node_, history.run.id.text,
                      [&](const DiffPage&, const std::string& text) {
                        if (!write_all(fd, text)) {
                          written = system_failure("write the diff");
                        }
                        return written.has_value();
                      })
        .and_then([&](Done) { return written; });
  }

 private:
  ApiClient node_;
};

}  // namespace

std::unique_ptr<Records> api_records(ApiClient node) {
  return std::make_unique<ApiRecords>(std::move(node));
}

}  // namespace troupe::cli
