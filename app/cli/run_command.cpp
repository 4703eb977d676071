#include <csignal>

#include <fcntl.h>
#include <fmt/format.h>

#include "app/api/run_json.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/request_body.hpp"
#include "app/cli/run_waiter.hpp"
#include "config/document/text.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/printable.hpp"
#include "drivers/posix/signals.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_task_bytes = 4UL << 20;

Result<std::string> read_task(const std::string& file) {
  const Fd fd(file == "-" ? ::dup(STDIN_FILENO) : ::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::error_code ignored;
  if (!fd || fs::is_directory(file, ignored)) {
    return fail(Fault::invalid, fmt::format("cannot read the task file {}", file));
  }
  reading::Report report(file);
  const auto text = reading::decode_text(read_up_to(fd.get(), max_task_bytes + 1), report);
  return as_result(report.result(text.value_or("")));
}

Result<std::string> request_body(const Invocation& call, const RunOptions& options) {
  if (!options.task && !options.task_file && !options.flow && !options.command &&
      !options.trigger) {
    return fail(Fault::invalid, "say what to do, with --task, --flow, --command or --trigger");
  }
  if (!options.repository && (options.branch || options.forge)) {
    return fail(Fault::invalid, "--branch and --forge apply only with --repo");
  }
  Json body{{"task", options.task},       {"flow", options.flow},     {"command", options.command},
            {"trigger", options.trigger}, {"driver", options.driver}, {"model", options.model},
            {"timeout", options.timeout}, {"key", options.key},       {"node", options.node}};
  body.update(
      {{"repository", options.repository}, {"branch", options.branch}, {"kind", options.forge}});
  if (options.task_file) {
    const auto task = read_task(*options.task_file);
    if (!task) {
      return failure_of(task);
    }
    body["task"] = *task;
  }
  if (!options.trigger && !options.repository) {
    const auto folder = folder_for_node(call, options.folder);
    if (!folder) {
      return failure_of(folder);
    }
    body["folder"] = *folder;
  }
  if (options.executable) {
    const auto program = program_for_node(call, *options.executable);
    if (!program) {
      return failure_of(program);
    }
    body["executable"] = *program;
  }
  std::erase_if(body.get_ref<Json::object_t&>(),
                [](const auto& entry) { return entry.second.is_null(); });
  return exact_text(body);
}

// A glob or a rule starts any number of runs, which may be none.
Outcome report_started(const Invocation& call, ApiClient node, const View& started, bool detach) {
  auto exit = Exit::success;
  for (const auto& [repository, reason, message] : read_skipped(started)) {
    tell(printable_line(fmt::format("skipped {}: {}", repository, message)));
    exit = reason == SkipReason::forge_unavailable ? Exit::unsuccessful : exit;
  }
  std::vector<std::string> ids;
  for (const auto& record : read_runs(started.at("runs"))) {
    ids.push_back(record.id.text);
    tell(fmt::format("run {} is for {}", record.id.text,
                     printable_line(record.hosted.value_or(RepositoryName{}).repository)));
  }
  if (detach || ids.empty()) {
    present(call, started.at("runs"), fmt::to_string(fmt::join(ids, "\n")));
    return exit;
  }
  return wait_and_report_all(call, std::move(node), ids).map([&](Exit of_runs) {
    return of_runs == Exit::success ? exit : of_runs;
  });
}

}  // namespace

Outcome run(const Invocation& call, const RunOptions& options) {
  const auto body = request_body(call, options);
  if (!body) {
    return failure_of(body);
  }
  auto node = reach_current_node(call);
  if (!node) {
    return failure_of(node);
  }
  block_signals({SIGINT});
  const auto record = node->post("/v1/runs?skipped=true", *body);
  if (!record) {
    return failure_of(record);
  }
  if (record->contains("runs")) {
    return report_started(call, std::move(*node), *record, options.detach);
  }
  const auto id = record->value("id", "");
  if (record->value("replayed", false)) {
    tell(fmt::format("this key belongs to run {}, so nothing new was submitted", id));
  } else if (!options.detach) {
    tell(fmt::format("run {} queued{}", id, call.remote ? ' ' + call.place() : ""));
  }
  if (options.detach) {
    return present(call, *record, id);
  }
  return wait_and_report(call, std::move(*node), id);
}

}  // namespace troupe::cli
