#include "app/cli/dispatch_command.hpp"

#include "app/cli/command_groups.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/request_body.hpp"
#include "drivers/json.hpp"

namespace troupe::cli {
namespace {

// The node validates a dispatch. The checks here only make sure that it gets what the user wrote.
Result<std::string> dispatch_body(const Invocation& call, const DispatchOptions& options) {
  if (options.flow.starts_with('/')) {
    return fail(Fault::invalid,
                "a flow's name cannot start with \"/\": a dispatch runs a flow, never a command");
  }
  return folder_for_node(call, options.folder).and_then([&](const std::filesystem::path& folder) {
    return exact_text({{"folder", folder}, {"flow", options.flow}, {"task", options.task}});
  });
}

}  // namespace

Result<View> send_dispatch(const Invocation& call, const DispatchOptions& options) {
  const auto body = dispatch_body(call, options);
  auto node = body ? reach_current_node(call) : failure_of(body);
  if (!node) {
    return failure_of(node);
  }
  return node->post("/v1/dispatch", *body);
}

void add_dispatch_command(Syntax troupe) {
  auto& options = troupe.keep<DispatchOptions>();
  const auto dispatch = [&](const Invocation& call) -> Outcome {
    return send_dispatch(call, options).map([&](const View& record) {
      return present(call, record, record.value("id", ""));
    });
  };
  troupe.command("dispatch", "Submit a run with an agent's rights, and do not wait", dispatch)
      .option("FOLDER", options.folder, "A workspace under `dispatch.roots`")
      .takes(usage::Takes::folder)
      .required()
      .option("--flow", options.flow, "A flow that has `ai-trigger: allow`")
      .required()
      .option("--task", options.task, "What to do")
      .required();
}

}  // namespace troupe::cli
