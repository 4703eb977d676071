#include "app/node/listener/listener.hpp"

#include <array>

#include <spdlog/spdlog.h>

#include "app/api/responses.hpp"
#include "app/node/control/routes.hpp"
#include "app/node/listener/handlers.hpp"
#include "app/node/node.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_post_bytes = 25UL << 20;
constexpr std::size_t max_session_bytes = 1UL << 20;

constexpr auto public_routes = std::to_array<Route<PublicRequest>>({
    {"GET", "/healthz", check_health, Permission::anyone},
    {"GET", "/metrics", serve_metrics, Permission::view_node},
    {"POST", "/webhooks/*", receive_webhook, Permission::anyone},
    {"POST", "/hooks/*", receive_post_for_rule, Permission::anyone},
});

// The page holds no data, and gets it all from the API.
constexpr auto site_routes = std::to_array<Route<PublicRequest>>({
    {"GET", "/", serve_page, Permission::anyone},
    {"GET", "/login", serve_page, Permission::anyone},
    {"GET", "/inbox", serve_page, Permission::anyone},
    {"GET", "/runs", serve_page, Permission::anyone},
    {"GET", "/runs/*", serve_page, Permission::anyone},
    {"GET", "/rules", serve_page, Permission::anyone},
    {"GET", "/costs", serve_page, Permission::anyone},
    {"GET", "/deliveries", serve_page, Permission::anyone},
    {"GET", "/actors", serve_page, Permission::anyone},
    {"GET", "/assets/*", serve_asset, Permission::anyone},
    {"GET", "/auth/login", begin_sign_in, Permission::anyone},
    {"GET", "/auth/callback", finish_sign_in, Permission::anyone},
    {"GET", "/v1/session", show_session, Permission::anyone},
    {"POST", "/v1/session", redeem_link, Permission::anyone},
    {"POST", "/v1/session/end", end_session, Permission::anyone},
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
constexpr Router<PublicRequest> site_router{site_routes, {not_found, not_allowed, log_bug}};

// A listener has up to three parts. The one that `troupe web` opens lacks the public routes.
class Listener {
 public:
  enum class Part : std::uint8_t { webhooks, page, api };

  Listener(Node& node, std::function<std::optional<Site>()> site, bool is_public)
      : node_(node), site_(std::move(site)), is_public_(is_public) {}

  // A request without a route is refused before its body is read, and only a POST may have a body.
  [[nodiscard]] http::Admission admit(const http::Request& head) const {
    const auto part = part_for(head, site_());
    if (part == Part::api) {
      return admit_request(head);
    }
    const bool is_public = part == Part::webhooks;
    const auto limit = is_public ? max_post_bytes : max_session_bytes;
    return (is_public ? public_router : site_router).find(head).map([&](const auto& match) {
      return match.route->method == "POST" ? limit : 0;
    });
  }

  void handle(http::Request received, http::Respond respond) const {
    PublicRequest request{{std::move(received), std::move(respond)}, node_, site_()};
    const auto part = part_for(request, request.site);
    if (part == Part::webhooks || !request.site) {
      public_router.dispatch(std::move(request));
      return;
    }
    request.respond = [site = *request.site, send = request.respond](http::Response response) {
      add_security_headers(site, response);
      send(std::move(response));
    };
    if (!is_own_host(*request.site, request.header("host"))) {
      request.respond(plain_answer(421, "this node does not answer to that host; see `web.url`"));
    } else if (part == Part::page) {
      site_router.dispatch(std::move(request));
    } else {
      authenticate(request, [request](Result<Caller> caller) {
        caller ? route(request.node, request, std::move(*caller))
               : request.respond(error_response(caller.error()));
      });
    }
  }

 private:
  [[nodiscard]] Part part_for(const http::Request& head, const std::optional<Site>& site) const {
    if (!site || (is_public_ && public_router.has_path(head))) {
      return Part::webhooks;
    }
    return head.target.starts_with("/v1/") && !site_router.has_path(head) ? Part::api : Part::page;
  }

  Node& node_;
  std::function<std::optional<Site>()> site_;
  bool is_public_;
};

Result<std::unique_ptr<http::Server>> listen_on(const ListenAddress& address,
                                                const Listener& listener, const char* advice) {
  return http::Server::listen(address.ip, address.port,
                              {std::bind_front(&Listener::admit, listener),
                               std::bind_front(&Listener::handle, listener), plain_answer})
      .map_error([&](const Failure& failure) {
        return Failure{failure.fault,
                       fmt::format("cannot listen on {}: {}; free that address, or {}",
                                   address.text(), failure.message, advice)};
      });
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
  const auto configured_site = [&node]() -> std::optional<Site> {
    const auto config = node.context().config.get();
    return config->web ? std::optional(Site{config->web->url.origin(), *config->web})
                       : std::nullopt;
  };
  auto server = listen_on(*address, {node, configured_site, true}, "set `listen` to another");
  if (server) {
    spdlog::info("listening on {}", address->text());
  }
  return server;
}

// The port may be known only once the server listens. No session can be for the site before that.
Result<std::unique_ptr<http::Server>> open_local_listener(Node& node, const std::string& site,
                                                          std::uint16_t port) {
  const ListenAddress address{.port = port};
  const auto bound = std::make_shared<std::atomic<std::uint16_t>>(port);
  const auto local_site = [=] { return Site{site, {{false, address.ip, *bound}}}; };
  auto server = listen_on(address, {node, local_site, false}, "choose another with --port");
  if (server) {
    *bound = (*server)->port();
  }
  return server;
}

}  // namespace troupe
