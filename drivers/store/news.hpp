#pragma once

#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "config/cluster.hpp"
#include "drivers/store/transaction.hpp"

// Through these functions a node hears, without asking, that others have committed something that
// concerns it.
namespace troupe {

// Returns the text to send to the other nodes, which is empty if no event concerns them.
std::string news_of(Transaction& tx);

// Calls back on a thread of its own, with no kinds whenever news may have been missed.
std::jthread listen_for_news(const Cluster& cluster,
                             std::function<void(std::vector<EventKind>)> heard);

}  // namespace troupe
