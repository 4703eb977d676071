#include "app/cli/history.hpp"

#include <algorithm>
#include <thread>

#include <fmt/core.h>

#include "app/api/client.hpp"
#include "app/api/run_json.hpp"
#include "app/api/run_rules.hpp"
#include "app/cli/output.hpp"
#include "app/node/state_folder.hpp"
#include "drivers/json.hpp"

namespace troupe::cli {
namespace {

using namespace std::chrono_literals;

bool is_settled(const RunHistory& history, Until until) {
  return history.run.changes.state != ChangeState::pending ||
         (until == Until::settled_or_manual && manual_run_in(history) != nullptr);
}

}  // namespace

// A SQLite store can be opened even if the config is invalid, as long as `state` can be read.
Result<History> History::open(const Invocation& call) {
  const auto config = call.config();
  const auto state = config ? config->state : call.state();
  if (!state) {
    return failure_of(state);
  }
  if (std::error_code missing; !config && std::filesystem::exists(identity_in(*state), missing)) {
    return failure_of(config);
  }
  const auto cluster = config ? config->cluster : std::nullopt;
  auto store = cluster ? Store::open(*config, sql::Access::read_only)
                       : Store::open(*state, sql::Access::read_only);
  if (!store) {
    return failure_of(store);
  }
  return History{*state, std::move(*store), cluster ? cluster->name : ""};
}

std::optional<std::string> History::report_of(const RunRecord& run) const {
  const auto other = other_node_of(run);
  if (!other || run.state == RunState::running) {
    return read_report(run, state);
  }
  const auto record = ApiClient::connect(state).and_then(
      [&](ApiClient own) { return own.get(on_node("/v1/runs/" + run.id.text, *other)); });
  if (!record) {
    tell(fmt::format("any report is on {}: {}", *other, record.error().message));
  }
  return record ? read_run_details(*record).report : std::nullopt;
}

Result<RunHistory> History::await_settled(
    const std::string& id, Until until,
    const std::function<Result<Done>(const RunHistory&)>& on_poll) {
  auto found = find(id);
  for (auto pause = 5ms; found && !is_settled(*found, until);
       pause = std::min(pause + pause / 4, 200ms)) {
    if (const auto polled = on_poll(*found); !polled) {
      return failure_of(polled);
    }
    std::this_thread::sleep_for(pause);
    // The wait goes on while the database restarts, as the run does.
    if (auto again = find(found->run.id.text); again || again.error().fault != Fault::unavailable) {
      found = std::move(again);
    }
  }
  return found;
}

}  // namespace troupe::cli
