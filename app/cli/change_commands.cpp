// This file has the commands `diff`, `apply` and `undo`.

#include <fcntl.h>
#include <fmt/core.h>

#include "app/api/run_json.hpp"
#include "app/cli/history.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/text/run_text.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/fd.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "drivers/workspace/workspace.hpp"

namespace troupe::cli {
namespace {

Outcome present_diff(const Invocation& call, const RunRecord& run,
                     const std::filesystem::path& layer) {
  if (!call.json && ::isatty(STDOUT_FILENO) == 0) {
    return write_diff(layer, STDOUT_FILENO).map([](Done) { return Exit::success; });
  }
  return memory_file("").and_then([&](Fd buffer) {
    return write_diff(layer, buffer.get()).map([&](Done) {
      ::lseek(buffer.get(), 0, SEEK_SET);
      const auto text = read_up_to(buffer.get(), std::string::npos);
      auto view = changes_view(run.changes);
      view["diff"] = text;
      return present(call, view, text);
    });
  });
}

}  // namespace

Outcome diff(const Invocation& call, const std::string& id) {
  auto history = History::open(call);
  const auto found = history ? history->find(id) : failure_of(history);
  if (!found) {
    return failure_of(found);
  }
  const auto& run = found->run;
  if (run.changes.state == ChangeState::pending) {
    return fail(Fault::conflict,
                fmt::format("the changes of run {} are not known yet; see `troupe wait`", id));
  }
  if (!run.layer) {
    return fail(Fault::conflict, fmt::format("run {} had no private workspace", id));
  }
  if (const auto node = history->other_node_of(run)) {
    return fail(Fault::conflict,
                fmt::format("the changes of run {} are on {}; use `troupe diff` there", id, *node));
  }
  return present_diff(call, run, AttemptFolder(history->state, *run.layer).layer());
}

Outcome move_changes(const Invocation& call, const std::string& id, ChangeIntent intent) {
  auto node = reach_node(call);
  const auto path = fmt::format("/v1/runs/{}/{}", http::url_encoded(id), name_of(intent));
  const auto accepted = node ? node->post(path) : failure_of(node);
  auto history = accepted ? History::open(call) : failure_of(accepted);
  const auto settled =
      history ? history->await_settled(
                    accepted->value("id", ""), Until::settled,
                    [&](const RunHistory&) {
                      return node->get("/v1/status").map([](const View&) { return Done{}; });
                    })
              : failure_of(history);
  if (!settled) {
    return failure_of(settled);
  }
  const auto& run = settled->run;
  const bool undo = intent == ChangeIntent::undo;
  if ((run.changes.state == ChangeState::kept) != undo) {
    present(call, run_view(run, history->state), "");
    tell(changes_text(run));
    return Exit::unsuccessful;
  }
  return present(call, run_view(run, history->state), changes_text(run));
}

}  // namespace troupe::cli
