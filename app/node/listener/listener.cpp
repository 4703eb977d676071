#include "app/node/listener/listener.hpp"

#include <array>

#include <spdlog/spdlog.h>

#include "app/node/listener/handlers.hpp"
#include "app/node/node.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_post_bytes = 25UL << 20;

constexpr auto public_routes = std::to_array<Route<PublicRequest>>({
    {"GET", "/healthz", check_health},
    {"GET", "/metrics", serve_metrics},
    {"POST", "/webhooks/*", receive_webhook},
    {"POST", "/hooks/*", receive_post_for_rule},
});

http::Response not_found(const http::Request& /*request*/) {
  return plain_answer(404, "not found; a webhook goes to /webhooks/FORGE, or to /hooks/RULE");
}

http::Response not_allowed(const http::Request& /*request*/, const std::string& allowed) {
  return plain_answer(405, "this path takes " + allowed);
}

http::Response log_bug(const std::exception& bug) {
  spdlog::error("the listener could not answer a request: {}", bug.what());
  return plain_answer(500, "internal error");
}

constexpr Router<PublicRequest> public_router{public_routes, {not_found, not_allowed, log_bug}};

// A request without a route is refused before its body is read, and only a POST may have a body.
http::Admission admit(const http::Request& head) {
  return public_router.find(head).map(
      [](const auto& match) { return match.route->method == "POST" ? max_post_bytes : 0; });
}

void handle(Node& node, http::Request request, http::Respond respond) {
  public_router.dispatch({{std::move(request), std::move(respond)}, node});
}

}  // namespace

http::Response plain_answer(unsigned status, const std::string& message) {
  return {status, message + '\n', "text/plain; charset=utf-8"};
}

Result<std::unique_ptr<http::Server>> open_listener(Node& node) {
  const auto address = node.context().config.get()->listen;
  if (!address || node.mode() == NodeMode::on_demand) {
    return nullptr;
  }
  auto server = http::Server::listen(
      address->ip, address->port, {admit, std::bind_front(handle, std::ref(node)), plain_answer});
  if (!server) {
    return fail(
        server.error().fault,
        fmt::format("cannot listen on {}: {}; free that address, or set `listen` to another",
                    address->text(), server.error().message));
  }
  spdlog::info("listening on {}", address->text());
  return server;
}

}  // namespace troupe
