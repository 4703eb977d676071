#pragma once

#include <functional>
#include <optional>
#include <string>

#include "app/api/router.hpp"
#include "app/node/listener/site.hpp"
#include "messages/access.hpp"

namespace troupe {

class Node;

// A request to the public listener. Its answer must tell a stranger nothing about the machine.
struct PublicRequest : HttpRequest {
  Node& node;
  std::optional<Site> site;  // The page and the API are off without one.
};

// authentication.cpp. It tells who has sent a request to a site, by its token or its cookie.
void authenticate(const PublicRequest& request, const std::function<void(Result<Caller>)>& then);
void find_caller(Node& node, const Site& site, const Credential& credential,
                 const std::function<void(Result<Caller>)>& then);

// Calls `handle` if the caller has the permission. Without a site nobody can be known, so
// whoever reaches the listener counts as a viewer.
void authorize(const PublicRequest& request, Permission permission,
               const std::function<void(const PublicRequest&)>& handle);

// Returns an answer that is one line of plain text.
http::Response plain_answer(unsigned status, const std::string& message);

// monitoring_handlers.cpp
void check_health(const PublicRequest& request);
void serve_metrics(const PublicRequest& request);

// page_handlers.cpp
void serve_page(const PublicRequest& request);
void serve_asset(const PublicRequest& request);

// session_handlers.cpp
void show_session(const PublicRequest& request);
void redeem_link(const PublicRequest& request);
void end_session(const PublicRequest& request);
void begin_sign_in(const PublicRequest& request);
void finish_sign_in(const PublicRequest& request);

// webhook_handler.cpp
void receive_post_for_rule(const PublicRequest& request);
void receive_webhook(const PublicRequest& request);

}  // namespace troupe
