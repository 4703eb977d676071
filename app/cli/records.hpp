#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "app/api/client.hpp"
#include "app/api/run_json.hpp"
#include "app/api/trigger_json.hpp"
#include "app/cli/commands.hpp"
#include "drivers/attempts/logs.hpp"
#include "drivers/attempts/transcript.hpp"
#include "drivers/store/costs.hpp"
#include "messages/deliveries.hpp"
#include "messages/store_requests.hpp"

namespace troupe::cli {

enum class Until : std::uint8_t { settled, settled_or_manual };

// A value with the JSON that `--json` prints for it. A remote node's JSON is passed on as it came,
// since that node may be newer than this program.
template <class T>
struct WithJson {
  T value;
  View json;
};

struct LogPosition {
  int attempt = 1;
  std::string stream;  // This is stdout or stderr.
  std::int64_t offset = 0;
};

// All that the commands read. For the local project it comes from the store, so that no node needs
// to run, and for a remote node it comes from the API.
class Records {
 public:
  static Result<std::unique_ptr<Records>> open(const Invocation& call);

  virtual ~Records() = default;

  // A list is empty if the project has no store yet.
  virtual Result<WithJson<std::vector<RunRecord>>> runs(const ListRuns& filter) = 0;
  virtual Result<std::vector<Delivery>> deliveries(const ListDeliveries& filter) = 0;
  virtual Result<std::vector<CostGroup>> costs(CostBasis by, int days) = 0;
  virtual Result<std::vector<TriggerSummary>> rules() = 0;
  virtual Result<std::vector<NodeSummary>> nodes() = 0;

  virtual Result<Delivery> delivery(const std::string& id) = 0;
  virtual Result<RunHistory> find(const std::string& id) = 0;

  // These read an attempt's files, on whichever node has them.
  virtual Result<WithJson<RunDetails>> details(const std::string& id) = 0;
  virtual Result<LogPiece> log(const RunRecord& run, const LogPosition& position) = 0;
  virtual Result<Transcript> transcript(const RunRecord& run, const TranscriptQuery& query) = 0;
  virtual Result<Done> write_diff(const RunHistory& history, int fd) = 0;

  // Polls until the run's family has ended and its changes are settled. A failure of `on_poll` ends
  // the wait.
  Result<RunHistory> await_settled(const std::string& id, Until until,
                                   const std::function<Result<Done>(const RunHistory&)>& on_poll);
};

// store_records.cpp
std::unique_ptr<Records> store_records(const Invocation& call);

// api_records.cpp
std::unique_ptr<Records> api_records(ApiClient node);

}  // namespace troupe::cli
