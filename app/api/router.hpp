#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "drivers/http/query.hpp"
#include "drivers/http/server.hpp"

namespace troupe {

// A request as a handler sees it, with the means to answer it.
struct HttpRequest : http::Request {
  HttpRequest(http::Request received, http::Respond reply);

  // Returns an empty string if the query lacks the parameter.
  [[nodiscard]] std::string parameter(const std::string& name) const;

  // Returns an empty string if the request lacks the header, whose name must be in lower case.
  [[nodiscard]] std::string header(const std::string& name) const;

  Query query;
  std::string subject;  // The segment of the path that matched the route's *.
  http::Respond respond;
};

std::string path_of(const http::Request& request);

// Returns the decoded segment that the pattern's * stands for, or nothing if the path does not
// match.
std::optional<std::string> match_path(std::string_view pattern, std::string_view path);

// A Permission says who may call a route. A route that names none is for the node's owner alone.
enum class Permission : std::uint8_t {
  owner,
  admin,
  operate_run,  // The caller may act, and the run in the path is within the caller's scope.
  operate,      // The caller may act, and the handler keeps to the caller's scope.
  view_node,    // The caller's scope is everything.
  view_run,
  view,
  anyone,  // The caller need not be known. The handler checks any proof by itself.
};

template <class Request>
struct Route {
  std::string_view method;  // A route for GET also answers HEAD.
  std::string_view path;    // A * stands for one segment.
  void (*handler)(const Request&);
  Permission permission = Permission::owner;
};

// How a service words the answers that none of its handlers gives.
struct RoutingErrors {
  http::Response (*unknown_path)(const http::Request& request);
  http::Response (*wrong_method)(const http::Request& request, const std::string& allowed);
  http::Response (*exception)(const std::exception& bug);
};

// Leads each request to its handler. Each service derives its own `Request` from HttpRequest, so a
// handler of the control API does not fit into the routes of the public listener.
template <class Request>
struct Router {
  struct Match {
    const Route<Request>* route;
    std::string subject;
  };

  std::span<const Route<Request>> routes;
  RoutingErrors errors;

  [[nodiscard]] bool has_path(const http::Request& head) const {
    const auto path = path_of(head);
    return std::ranges::any_of(
        routes, [&](const auto& route) { return match_path(route.path, path).has_value(); });
  }

  // Returns the request's route, or the answer that the request gets for having none.
  [[nodiscard]] tl::expected<Match, http::Response> find(const http::Request& head) const {
    const auto path = path_of(head);
    const auto method = head.method == "HEAD" ? "GET" : head.method;
    std::string allowed;
    for (const auto& route : routes) {
      if (auto subject = match_path(route.path, path)) {
        if (route.method == method) {
          return Match{&route, std::move(*subject)};
        }
        allowed.append(allowed.empty() ? "" : ", ").append(route.method);
      }
    }
    if (allowed.empty()) {
      return tl::unexpected(errors.unknown_path(head));
    }
    auto refusal = errors.wrong_method(head, allowed);
    refusal.headers["Allow"] = allowed;
    return tl::unexpected(std::move(refusal));
  }

  // A request reaches its handler only through the service's `authorize`, which calls the function
  // that it is given or else answers. Exceptions are caught here, because no supervisor stands
  // behind a server's thread.
  void dispatch(Request request) const {
    auto match = find(request);
    if (!match) {
      request.respond(std::move(match.error()));
      return;
    }
    request.subject = std::move(match->subject);
    authorize(std::move(request), match->route->permission,
              [handler = match->route->handler, on_bug = errors.exception](const Request& allowed) {
                try {
                  handler(allowed);
                } catch (const std::exception& bug) {
                  allowed.respond(on_bug(bug));
                }
              });
  }
};

}  // namespace troupe
