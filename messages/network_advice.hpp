#pragma once

#include <string>
#include <vector>

#include "messages/network.hpp"

namespace troupe {

struct NetworkAdvice {
  std::string refused;  // This lists the hosts, with any cause other than that they are unlisted.
  // This is a line of YAML that allows those hosts and all that was allowed before, so it can
  // replace the `network` in the config. It is empty if no refused host can be allowed.
  std::string line;
};

// `network` is the one under which the hosts were refused.
NetworkAdvice network_advice(Network network, const std::vector<RefusedHost>& refusals);

}  // namespace troupe
