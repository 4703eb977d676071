#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "drivers/keeper/mcp_protocol.hpp"
#include "drivers/posix/line_splitter.hpp"
#include "helpers/gateway/rules/endpoint.hpp"

// These rules say what passes between a job and a remote MCP server, over streamable HTTP.
namespace troupe::gateway {

bool is_mcp_request(const RequestHead& request);

// Returns the name of the server that a job's request is for, if the request may go on.
Checked<std::string> mcp_server_for(const McpAccess& access, const RequestHead& request);

// The route leads to the server's URL as it was configured, whatever the job sent.
Route mcp_route(const RemoteMcpServer& server, const RequestHead& request);

// Returns those of a server's headers that the job gets. None of them leads to another URL.
Headers mcp_headers_for_job(Headers headers);

// Finds the answer to `initialize` in a reply, which is either JSON or a stream of events.
class McpAnswerReader {
 public:
  static constexpr std::size_t max_bytes = 4UL << 20;

  std::optional<McpAnswer> feed(std::string_view part);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  LineSplitter lines_{max_bytes};
  std::string event_data_;
};

}  // namespace troupe::gateway
