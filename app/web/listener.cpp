#include "app/web/listener.hpp"

#include <array>

#include <spdlog/spdlog.h>

#include "app/api/routes.hpp"
#include "app/node/node.hpp"
#include "app/web/visit.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_body_bytes = 25UL << 20;

struct Route {
  std::string_view method;  // Only a POST has a body, and a GET also answers HEAD.
  std::string_view path;    // A * stands for one segment.
  void (*handler)(const Visit&);
};

constexpr auto routes = std::to_array<Route>({
    {"GET", "/healthz", check_health},
    {"GET", "/metrics", serve_metrics},
    {"POST", "/webhooks/*", receive_webhook},
});

struct Match {
  const Route* route;
  std::string subject;
};

tl::expected<Match, http::Response> find_route(const http::Request& head) {
  const auto path = head.target.substr(0, head.target.find('?'));
  std::string allowed;
  for (const auto& entry : routes) {
    if (auto subject = match_path(entry.path, path)) {
      if (entry.method == (head.method == "HEAD" ? "GET" : head.method)) {
        return Match{&entry, std::move(*subject)};
      }
      allowed.append(allowed.empty() ? "" : ", ").append(entry.method);
    }
  }
  if (allowed.empty()) {
    return tl::unexpected(plain_answer(404, "not found; a webhook goes to /webhooks/FORGE"));
  }
  auto refusal = plain_answer(405, "this path takes " + allowed);
  refusal.headers["Allow"] = allowed;
  return tl::unexpected(refusal);
}

http::Admission admit(const http::Request& head) {
  return find_route(head).map(
      [](const Match& match) { return match.route->method == "POST" ? max_body_bytes : 0; });
}

void handle(Node& node, http::Request request, const http::Respond& respond) {
  try {
    auto [found, subject] = find_route(request).value();
    found->handler({node, std::move(subject), std::move(request), respond});
  } catch (const std::exception& bug) {  // No supervisor stands behind this thread.
    spdlog::error("the listener could not answer a request: {}", bug.what());
    respond(plain_answer(500, "internal error"));
  }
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
