#pragma once

#include <string>

namespace troupe::gateway {

struct TunnelEnd {
  int socket = -1;
  std::string unsent;  // To be written to this end before anything from the other.
};

// Copies bytes both ways until both have ended, either fails, or nothing has moved for long.
void run_tunnel(TunnelEnd left, TunnelEnd right);

}  // namespace troupe::gateway
