#include "app/cli/records.hpp"

#include <algorithm>
#include <thread>

#include "app/api/run_rules.hpp"

namespace troupe::cli {
namespace {

using namespace std::chrono_literals;

bool is_settled(const RunHistory& history, Until until) {
  return history.run.changes.state != ChangeState::pending ||
         (until == Until::settled_or_manual && manual_run_in(history) != nullptr);
}

}  // namespace

Result<std::unique_ptr<Records>> Records::open(const Invocation& call) {
  return call.remote ? ApiClient::connect(*call.remote).map(api_records) : store_records(call);
}

Result<RunHistory> Records::await_settled(
    const std::string& id, Until until,
    const std::function<Result<Done>(const RunHistory&)>& on_poll) {
  auto found = find(id);
  for (auto pause = 5ms; found && !is_settled(*found, until);
       pause = std::min(pause + pause / 4, 200ms)) {
    if (const auto polled = on_poll(*found); !polled) {
      return failure_of(polled);
    }
    std::this_thread::sleep_for(pause);
    // The wait goes on while the database or a remote node restarts, as the run does.
    if (auto again = find(found->run.id.text); again || again.error().fault != Fault::unavailable) {
      found = std::move(again);
    }
  }
  return found;
}

}  // namespace troupe::cli
