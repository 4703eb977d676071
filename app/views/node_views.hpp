#pragma once

#include <string>
#include <vector>

#include "app/views/view.hpp"
#include "messages/cluster.hpp"

namespace troupe {

View nodes_view(const std::vector<Member>& members);
std::string nodes_text(const View& nodes);

}  // namespace troupe
