#include "app/console/console_command.hpp"

#include "app/cli/on_demand.hpp"
#include "app/console/session.hpp"

namespace troupe::cli {
namespace {

Outcome open_console(const Invocation& call, bool read_only) {
  return call.state().and_then([&](const std::filesystem::path& state) -> Outcome {
    const console::SessionContext context{state, std::filesystem::current_path(),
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
