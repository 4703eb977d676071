#pragma once

#include <string>

namespace troupe::gateway {

struct TunnelEnd {
  int socket = -1;
  std::string unsent;  // These bytes are written to this end before any from the other.
};

// Copies bytes both ways until both have ended, either fails, or nothing has moved for long.
void run_tunnel(TunnelEnd left, TunnelEnd right);

}  // namespace troupe::gateway
