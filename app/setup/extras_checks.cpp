#include <fmt/core.h>

#include "app/setup/checks.hpp"
#include "drivers/posix/executables.hpp"
#include "drivers/secrets/secrets.hpp"

namespace troupe::setup {
namespace {

// An image, or a PATH that the run sets, has other programs than the node.
void check_server_program(const Checkup& checkup, const RunSpec& spec, const std::string& name,
                          const McpServer& server) {
  const bool is_path = server.command.starts_with('/');
  if (spec.image || (!is_path && (spec.env.contains("PATH") || server.env.contains("PATH")))) {
    checkup.add(
        Health::note, "mcp",
        fmt::format("{} starts {}, which is looked for when a run starts", name, server.command));
  } else if (is_path ? is_executable(server.command) : find_on_path(server.command).has_value()) {
    checkup.add(Health::ok, "mcp", fmt::format("{} starts {}", name, server.command));
  } else {
    checkup.add(Health::failed, "mcp",
                fmt::format("{} starts {}, which is neither an executable file nor on PATH", name,
                            server.command),
                "install it, or correct the server's `command`");
  }
}

void check_server(const Checkup& checkup, const RunSpec& spec, const std::string& name,
                  const McpServer& server) {
  const bool is_remote = server.command.empty();
  if (is_remote) {
    checkup.add(Health::note, "mcp", name + " is remote, and is tried when a run starts");
  } else {
    check_server_program(checkup, spec, name, server);
  }
  for (const auto& [key, secret] : secrets_among(is_remote ? server.headers : server.env)) {
    if (const auto value = read_secret(secret); !value) {
      checkup.add(Health::failed, "mcp", fmt::format("{} lacks {}: {}", name, key, value.error()),
                  fmt::format("provide it, or remove it from the server's `{}`",
                              is_remote ? "headers" : "env"));
    }
  }
}

}  // namespace

void check_agent_extras(const Checkup& checkup, const RunSpec& spec, const Manifest& driver) {
  const auto* known = agent_of(driver);
  if (known == nullptr) {
    return;
  }
  if (const auto objection = objection_to_args(*known->agent, spec.args)) {
    checkup.add(Health::failed, "args", *objection);
  }
  for (const auto& [name, server] : spec.mcp) {
    check_server(checkup, spec, name, server);
  }
}

}  // namespace troupe::setup
