#include <csignal>

#include <fmt/format.h>

#include "app/api/run_json.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/records.hpp"
#include "app/cli/request_body.hpp"
#include "app/cli/run_waiter.hpp"
#include "app/cli/text/table.hpp"
#include "drivers/attempts/logs.hpp"
#include "drivers/json.hpp"
#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/printable.hpp"
#include "drivers/posix/signals.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "messages/repository_choice.hpp"

namespace troupe::cli {
namespace {

Result<std::string> setup_request(const Invocation& call, const SetupOptions& options) {
  if (!options.repository && options.forge) {
    return fail(Fault::invalid, "--forge applies only with --repo");
  }
  if (is_glob(options.repository.value_or(""))) {
    return fail(Fault::invalid, "--repo takes one repository here, and no glob");
  }
  Json body{{"setupOnly", options.trigger ? Json(*options.trigger) : Json(true)}};
  if (options.repository) {
    body["repository"] = *options.repository;
  } else if (const auto folder = folder_for_node(call, options.folder)) {
    body["folder"] = *folder;
  } else {
    return failure_of(folder);
  }
  if (options.forge) {
    body["kind"] = *options.forge;
  }
  return exact_text(body);
}

// The store does not keep the check's output, or the hosts that it reached.
void tell_of_check(const RunRecord& run, const std::filesystem::path& state) {
  constexpr std::size_t shown_bytes = 4000;
  const AttemptFolder folder(state, {run.id, static_cast<int>(run.attempts.size())});
  const auto record = read_record(folder.record(), WorkerKind::plain).value_or(std::nullopt);
  const auto hosts =
      record && record->meter ? record->meter->reached_hosts : std::vector<std::string>{};
  if (!run.setup) {
    tell(
        "set-up: none, since the project has no .troupe/setup and no known lock file, or `setup` "
        "is off");
  }
  if (run.verdict && run.verdict->reason == Reason::check_failed) {
    tell("the check's output ends with:\n" +
         printable(read_log_end(folder.stdout_log(), shown_bytes)));
  }
  tell(hosts.empty() ? "" : "check:\n" + list_line("hosts", hosts));
}

}  // namespace

Outcome set_up(const Invocation& call, const SetupOptions& options) {
  const auto body = setup_request(call, options);
  auto node = body ? reach_current_node(call) : failure_of(body);
  if (!node) {
    return failure_of(node);
  }
  block_signals({SIGINT});
  const auto record = node->post("/v1/runs", *body);
  if (!record) {
    return failure_of(record);
  }
  const auto id = record->value("id", "");
  return wait_and_report(call, std::move(*node), id).map([&](Exit exit) {
    const auto found =
        Records::open(call).and_then([&](const auto& records) { return records->details(id); });
    if (found && found->value.run.state != RunState::refused) {
      call.remote ? tell("`troupe logs " + id + "` has the check's output")
                  : tell_of_check(found->value.run, found->value.state);
    }
    return exit;
  });
}

}  // namespace troupe::cli
