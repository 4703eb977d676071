#pragma once

#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "config/cluster.hpp"
#include "messages/run.hpp"

// How a node hears, without asking, that others have committed something that concerns it.
namespace troupe {

// Empty if no other node need look.
std::string news_of(const std::string& node, const std::vector<Event>& events);

// Calls back on a thread of its own, with no kinds whenever news may have been missed.
std::jthread listen_for_news(const Cluster& cluster,
                             std::function<void(std::vector<EventKind>)> heard);

// All that news can tell of.
std::vector<EventKind> newsworthy_kinds();

}  // namespace troupe
