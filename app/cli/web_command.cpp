// `troupe web` prints a link to the web page, and has it served on loopback if the config has none.

#include <cstdio>
#include <thread>

#include "app/cli/command_groups.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/node/credentials.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe::cli {
namespace {

constexpr auto between_node_checks = std::chrono::milliseconds(500);

Exit present_link(const Invocation& call, const View& link, std::string_view more) {
  present(call, link, link.value("url", ""));
  static_cast<void>(std::fflush(stdout));
  tell("This link signs you in as an admin. It works once, within 10 minutes." + std::string(more));
  return Exit::success;
}

int port_in(const std::string& url) {
  const auto start = url.rfind(':') + 1;
  return reading::parse_number<int>(url.substr(start, url.find('/', start) - start)).value_or(0);
}

// The node serves the page while this connection is open. After a restart of the node, the same
// site is asked for again, so that an open page goes on. A service is left to its operator.
Outcome serve_page_locally(const Invocation& call, ApiClient first, int port) {
  Json site{{"site", new_secret()}, {"port", port}};
  const bool is_on_demand = first.is_on_demand();
  Result<ApiClient> node = std::move(first);
  auto link = node->post("/v1/web/local", to_text(site));
  if (!link) {
    return failure_of(link);
  }
  site["port"] = port_in(link->value("url", ""));
  present_link(call, *link, "\nThe page is served until you stop this command with Ctrl-C.");
  while (link || link.error().fault == Fault::unavailable) {
    std::this_thread::sleep_for(between_node_checks);
    if (!link || !node->get("/v1/node")) {
      node = is_on_demand ? reach_node(call) : running_node(call);
      link = node ? node->post("/v1/web/local", to_text(site)) : failure_of(node);
    }
  }
  return failure_of(link);
}

Outcome open_web_page(const Invocation& call, int port) {
  auto node = reach_current_node(call);
  const auto link = node ? node->post("/v1/web/link") : failure_of(node);
  if (!link && node && link.error().fault == Fault::not_found) {
    return serve_page_locally(call, std::move(*node), port);
  }
  return link.map([&](const View& made) { return present_link(call, made, ""); });
}

}  // namespace

void add_web_command(Syntax troupe) {
  auto& port = troupe.keep<int>();
  troupe
      .command("web", "Print a link that signs you in to the web page",
               [&](const auto& call) { return open_web_page(call, port); })
      .number("--port", port, 1, 65'535, "Without `web` in the config, serve on this port");
}

}  // namespace troupe::cli
