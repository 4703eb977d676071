// This file has the commands `diff`, `apply` and `undo`.

#include <fmt/core.h>
#include <unistd.h>

#include "app/api/run_json.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/records.hpp"
#include "app/cli/text/run_text.hpp"
#include "drivers/attempts/run_changes.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe::cli {
namespace {

Outcome present_diff(const Invocation& call, Records& records, const RunHistory& history) {
  if (!call.json && ::isatty(STDOUT_FILENO) == 0) {
    return records.write_diff(history, STDOUT_FILENO).map([](Done) { return Exit::success; });
  }
  return memory_file("").and_then([&](Fd buffer) {
    return records.write_diff(history, buffer.get()).map([&](Done) {
      ::lseek(buffer.get(), 0, SEEK_SET);
      const auto text = read_up_to(buffer.get(), std::string::npos);
      if (text.empty() && !call.json) {
        tell(fmt::format("run {} has no changes to show", history.run.id.text));
      }
      auto view = changes_view(history.run.changes);
      view["diff"] = text;
      return present(call, view, text);
    });
  });
}

Outcome present_moved(const Invocation& call, const RunDetails& details, ChangeIntent intent) {
  const auto& run = details.run;
  const bool has_moved = (run.changes.state == ChangeState::kept) == (intent == ChangeIntent::undo);
  present(call, run_view(run, details.state), has_moved ? changes_text(run) : "");
  tell(has_moved ? "" : changes_text(run));
  return has_moved ? Exit::success : Exit::unsuccessful;
}

}  // namespace

Outcome diff(const Invocation& call, const std::string& id) {
  const auto records = Records::open(call);
  const auto found = records ? (*records)->find(id) : failure_of(records);
  if (!found) {
    return failure_of(found);
  }
  if (!changes_source(*found).final) {
    tell(fmt::format("run {} has not finished, so these are its changes so far",
                     found->run.id.text));
  }
  return present_diff(call, **records, *found);
}

Outcome move_changes(const Invocation& call, const std::string& id, ChangeIntent intent) {
  auto node = reach_node(call);
  const auto path = fmt::format("/v1/runs/{}/{}", http::url_encoded(id), name_of(intent));
  const auto accepted = node ? node->post(path) : failure_of(node);
  const auto records = accepted ? Records::open(call) : failure_of(accepted);
  if (!records) {
    return failure_of(records);
  }
  const auto check_node = [&](const RunHistory&) {
    return node->get("/v1/status").map([](const View&) { return Done{}; });
  };
  return (*records)
      ->await_settled(accepted->value("id", ""), Until::settled, check_node)
      .and_then([&](const RunHistory& settled) { return (*records)->details(settled.run.id.text); })
      .and_then([&](const WithJson<RunDetails>& settled) {
        return present_moved(call, settled.value, intent);
      });
}

}  // namespace troupe::cli
