#include "app/console/console_command.hpp"

#include "app/cli/on_demand.hpp"
#include "app/console/session.hpp"
#include "config/blocks/user_folders.hpp"

namespace troupe::cli {
namespace {

// The consoles of all remote nodes share one history, beside the projects' state folders.
std::filesystem::path history_file_for(const NodeAddress& node) {
  if (const auto* state = std::get_if<std::filesystem::path>(&node)) {
    return *state / "console.history";
  }
  const auto folder = reading::folder_of_states();
  if (std::error_code ignored; folder) {
    std::filesystem::create_directories(*folder, ignored);
  }
  return folder ? *folder / "remote-console.history" : "";
}

Outcome open_console(const Invocation& call, bool read_only) {
  return node_address(call).and_then([&](const NodeAddress& node) -> Outcome {
    // The console waits for a node that is down, but no wait would mend a token or a URL.
    if (const auto reached = call.remote ? running_node(call) : fail(Fault::unavailable, "");
        !reached && reached.error().fault != Fault::unavailable) {
      return failure_of(reached);
    }
    const console::SessionContext context{node, std::filesystem::current_path(),
                                          history_file_for(node), call.place(),
                                          [&] { return reach_current_node(call); }};
    return tl::unexpected(console::run_session(context, read_only));
  });
}

}  // namespace

void add_console_command(Syntax troupe) {
  auto& read_only = troupe.keep<bool>();
  troupe
      .command("console", "Watch and steer the node on a full screen",
               [&](const auto& call) { return open_console(call, read_only); })
      .flag("--read-only", read_only, "Only watch: change nothing, and run nothing");
}

}  // namespace troupe::cli
