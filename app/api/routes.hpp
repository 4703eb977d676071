#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "drivers/http/server.hpp"
#include "messages/actors/cluster_peer.hpp"

namespace troupe {

class Node;

// What the * in the pattern stands for, if the path matches.
std::optional<std::string> match_path(std::string_view pattern, std::string_view path);

// The control API.
http::Admission admit_request(const http::Request& head);
// A request that another node has passed on.
void answer_peer(Node& node, wire::Call call, std::function<void(wire::Answer)> then);

void route(Node& node, const http::Request& request, http::Respond respond);

// The answer to something that is no request at all.
http::Response reject_request(unsigned status, const std::string& message);

}  // namespace troupe
