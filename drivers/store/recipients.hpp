#pragma once

#include <set>
#include <string>
#include <utility>

#include "drivers/store/transaction.hpp"

namespace troupe {

constexpr const char* every_node = "*";

using Recipients = std::set<std::pair<std::string, EventKind>>;

// Says which other nodes can act on the transaction's events, and on which kinds. A node that is
// left out by mistake still finds its work at the next renewal of its lease.
Recipients find_recipients(Transaction& tx);

}  // namespace troupe
