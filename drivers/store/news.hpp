#pragma once

#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "config/cluster.hpp"
#include "messages/run.hpp"

// Through these functions a node hears, without asking, that others have committed something that
// concerns it.
namespace troupe {

// Returns the text to send to the other nodes, which is empty if no event concerns them.
std::string news_of(const std::string& node, const std::vector<Event>& events);

// Calls back on a thread of its own, with no kinds whenever news may have been missed.
std::jthread listen_for_news(const Cluster& cluster,
                             std::function<void(std::vector<EventKind>)> heard);

// Returns every kind of event that other nodes are told of.
std::vector<EventKind> newsworthy_kinds();

}  // namespace troupe
