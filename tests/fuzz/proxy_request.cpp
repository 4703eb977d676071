// The input is the head of a job's request to the gateway, without the HTTP version. After a blank
// line comes the body of an MCP server's reply. Nothing here is looked up or connected to.

#include <algorithm>

#include "helpers/gateway/rules/mcp_rules.hpp"
#include "helpers/gateway/rules/proxy_policy.hpp"
#include "helpers/gateway/rules/retries.hpp"
#include "messages/text/strings.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

using namespace gateway;

// The HTTP library lets no control character into a head.
RequestHead take_head(std::string_view& input) {
  const auto take_line = [&] {
    std::string line(take_until('\n', input));
    std::erase_if(line, reading::is_control);
    return line;
  };
  const auto first = take_line();
  std::string_view words = first;
  RequestHead head{std::string(take_until(' ', words)), std::string(take_until(' ', words))};
  for (auto line = take_line(); !line.empty(); line = take_line()) {
    std::string_view rest = line;
    head.headers.push_back(
        {reading::lower_case(take_until(':', rest)), std::string(reading::trim(rest))});
  }
  return head;
}

void check_proxy(const RequestHead& request) {
  const auto read = read_proxy_request(request);
  if (!read) {
    return;
  }
  const auto& [destination, head] = *read;
  const auto& [host, port] = destination;
  require(port != 0 && reading::is_word(host, "-_.:"), "a destination is one host and one port");
  const auto entry = entry_for(destination);
  require(is_listed({.hosts = {entry}}, destination), "the entry that is advised would allow it");
  const bool is_allowed = (host.ends_with(".example.test") && (port == 80 || port == 443)) ||
                          (host == "db.test" && port == 5432);
  require(is_listed({.hosts = {"*.example.test", "db.test:5432"}}, destination) == is_allowed,
          "exactly what is listed is allowed");
  if (!head.empty()) {
    const auto at = head.find("\r\nhost: ");
    require(at == head.find('\r') && at == head.rfind("\r\nhost:"), "a request names one host");
    const auto named = parse_host(head.substr(at + 8, head.find('\r', at + 1) - at - 8));
    require(named && named->host == host, "that is the host that was allowed");
    require(!contains(head, "\r\nproxy-authorization:"), "the proxy's headers go no further");
  }
}

void check_relay(const RequestHead& request) {
  const RemoteMcpServer server{"https://mcp.test/v1", {{.name = "mcp-key"}}};
  if (const auto name = mcp_server_for({"sesame", {{"docs", server}}}, request)) {
    require(request.target == "/mcp/docs" && contains(format_head("", request.headers), "sesame"),
            "only the job's key opens a server");
  }
  const auto route = mcp_route(server, request);
  require(route.url == server.url, "the job chooses nothing of the URL");
  for (const auto* name : {"authorization", "x-api-key", "host", "cookie", "mcp-key"}) {
    require(std::ranges::count(route.headers, name, &Header::name) == 0,
            "the job sends the server no credential");
  }
}

void check_reply(const Headers& headers, std::string_view body) {
  const auto delay = asked_delay(headers, Instant()).value_or(Duration(0));
  require(delay >= Duration(0) && delay <= std::chrono::days(1), "a provider's delay has bounds");

  const auto whole = McpAnswerReader().feed(body);
  McpAnswerReader reader;
  std::optional<McpAnswer> streamed;
  for (const auto piece : in_pieces(body)) {
    streamed = streamed ? streamed : reader.feed(piece);
  }
  require(!whole || (streamed && streamed->error == whole->error),
          "an answer is found however the bytes arrive");
}

}  // namespace

void exercise(std::string_view input) {
  const auto request = take_head(input);
  if (is_proxy_request(request)) {
    check_proxy(request);
  } else if (is_mcp_request(request)) {
    check_relay(request);
  }
  check_reply(request.headers, input);
}

}  // namespace troupe::fuzz
