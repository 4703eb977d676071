#pragma once

#include <string>

#include "app/api/router.hpp"

namespace troupe {

class Node;

// A request to the public listener. Its answer must tell a stranger nothing about the machine.
struct PublicRequest : HttpRequest {
  Node& node;
};

// Returns an answer that is one line of plain text.
http::Response plain_answer(unsigned status, const std::string& message);

// monitoring_handlers.cpp
void check_health(const PublicRequest& request);
void serve_metrics(const PublicRequest& request);

// webhook_handler.cpp
void receive_post_for_rule(const PublicRequest& request);
void receive_webhook(const PublicRequest& request);

}  // namespace troupe
