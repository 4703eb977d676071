#include "config/blocks/mcp.hpp"

#include <algorithm>

#include "config/blocks/named_values.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

constexpr std::size_t max_mcp_servers = 32;

// The agents call a tool mcp__SERVER__TOOL, and providers allow 64 characters for all of that.
bool is_server_name(std::string_view name) {
  constexpr std::size_t max_length = 32;
  return is_word(name, "_-") && is_letter(name.front()) && name.size() <= max_length;
}

std::string as_in_tool_names(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

void read_remote_server(Fields& fields, const std::filesystem::path& root, McpServer& server) {
  for (const auto* key : {"command", "args", "env"}) {
    fields.forbid(key, "cannot be set beside url; a server has either a command or a url");
  }
  // A slash at the end stays, since many servers redirect without it.
  if (const auto url = fields["url"]; as_url(url)) {
    assign(server.url, as_name(url));
  }
  read_headers(fields["headers"], root, server.headers);
}

void read_command_server(Fields& fields, const std::filesystem::path& root, McpServer& server) {
  fields.forbid("headers", "applies only to a server with a url; give a command `env`");
  const auto command = fields["command"].required("give the server a command or a url");
  assign(server.command, as_executable(command, root));
  if (!server.command.starts_with('/') && server.command.find(' ') != std::string::npos) {
    command.reject("must name one program; put its arguments in `args`");
  }
  assign(server.args, as_argument_list(fields["args"]));
  read_env(fields["env"], root, server.env);
}

McpServer read_server(const Value& value, const std::filesystem::path& root) {
  McpServer server;
  read_fields(value.required("give the server a command or a url, or write false to remove it"),
              [&](Fields& fields) {
                (value.member("url") ? read_remote_server : read_command_server)(fields, root,
                                                                                 server);
                assign(server.start_timeout, as_duration(fields["startTimeout"]));
              });
  return server;
}

}  // namespace

void read_mcp(const Value& block, const std::filesystem::path& root,
              std::map<std::string, McpServer>& servers) {
  for (const auto& [name, value] : block.entries()) {
    if (!is_server_name(name)) {
      value.reject("is not a server's name; use 1 to 32 of A-Z a-z 0-9 _ - with a letter first");
    } else if (value.node().text == "false") {
      servers.erase(name);
    } else {
      servers[name] = read_server(value, root);
    }
  }
  if (servers.size() > max_mcp_servers) {
    block.reject("gives the run more than 32 servers; remove some");
  }
  std::map<std::string, std::string> seen;
  for (const auto& [name, server] : servers) {
    if (const auto [other, is_new] = seen.emplace(as_in_tool_names(name), name); block && !is_new) {
      block.reject("has the servers " + quote(other->second) + " and " + quote(name) +
                   ", whose tools would get the same names; rename one");
    }
  }
}

void check_mcp_driver(const Value& block, const RunSpec& spec, const Config& config) {
  const auto driver = config.drivers.resolve(spec.driver);
  const bool names_one = std::ranges::any_of(
      spec.mcp, [&](const auto& server) { return static_cast<bool>(block.member(server.first)); });
  if (names_one && driver && !(*driver)->protocol) {
    block.reject("is for agents, and the driver " + quote(spec.driver) +
                 " is none; choose another driver, or remove mcp");
  }
}

}  // namespace troupe::reading
