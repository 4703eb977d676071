#pragma once

#include <functional>
#include <string>

#include "app/api/router.hpp"
#include "messages/access.hpp"
#include "messages/actors/cluster_peer.hpp"

namespace troupe {

class Node;

// These three are the control API's http::Service.
http::Admission admit_request(const http::Request& head);
void route_for_owner(Node& node, http::Request request, http::Respond respond);
http::Response reject_request(unsigned status, const std::string& message);

// Answers a request of a caller who has been authenticated.
void route(Node& node, HttpRequest request, Caller caller);

// Answers a request that another node has passed on.
void answer_peer(Node& node, wire::Call call, std::function<void(wire::Answer)> then);

}  // namespace troupe
