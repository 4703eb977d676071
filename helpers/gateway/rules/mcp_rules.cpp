#include "helpers/gateway/rules/mcp_rules.hpp"

#include <utility>

#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {

bool is_mcp_request(const RequestHead& request) { return request.target.starts_with(mcp_path); }

Checked<std::string> mcp_server_for(const McpAccess& access, const RequestHead& request) {
  auto name = request.target.substr(mcp_path.size());
  if (!access.servers.contains(name)) {
    return reject(404, "this run has no MCP server at that path");
  }
  if (!shows_token(request.headers, access.token)) {
    return reject(401, std::string("send $") + mcp_key_variable + " as a Bearer token");
  }
  if (!is_one_of(request.method, {"POST", "GET", "DELETE"})) {
    return reject(405, "only POST, GET and DELETE are forwarded to an MCP server");
  }
  return name;
}

Route mcp_route(const RemoteMcpServer& server, const RequestHead& request) {
  Route route{.url = server.url, .headers = request.headers, .method = request.method};
  std::erase_if(route.headers, [&](const Header& header) {
    const bool is_of_protocol = header.name.starts_with("mcp-") ||
                                is_one_of(header.name, {"accept", "last-event-id", "user-agent"});
    return !is_of_protocol ||
           std::ranges::count(server.headers, header.name, &ProviderHeader::name) > 0;
  });
  if (request.method == "POST") {
    route.headers.push_back({"content-type", "application/json"});
  }
  return route;
}

Headers mcp_headers_for_job(Headers headers) {
  std::erase_if(headers, [](const Header& header) {
    return !header.name.starts_with("mcp-") &&
           !is_one_of(header.name, {"allow", "content-type", "retry-after"});
  });
  return headers;
}

std::optional<McpAnswer> McpAnswerReader::feed(std::string_view part) {
  text_ += part;
  auto answer = read_mcp_answer(text_);
  lines_.feed(part, [&](std::string_view line) {
    if (strip(line, "data:")) {
      event_data_.append(line).push_back('\n');
    } else if (!answer && is_one_of(line, {"", "\r"})) {
      answer = read_mcp_answer(std::exchange(event_data_, {}));
    }
  });
  return answer;
}

}  // namespace troupe::gateway
