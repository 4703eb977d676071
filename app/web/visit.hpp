#pragma once

#include <string>

#include "drivers/http/server.hpp"

namespace troupe {

class Node;

// One request on the public listener. Its answer must tell a stranger nothing about the machine.
struct Visit {
  Node& node;
  std::string subject;  // What the route's * stands for.
  http::Request request;
  http::Respond respond;
};

// One line of plain text.
http::Response plain_answer(unsigned status, const std::string& message);

// monitoring_handlers.cpp
void check_health(const Visit& visit);
void serve_metrics(const Visit& visit);

// webhook_handler.cpp
void receive_webhook(const Visit& visit);

}  // namespace troupe
