#pragma once

#include <string>
#include <vector>

namespace troupe {

// A Network is what a job may reach besides its model.
struct Network {
  bool open = false;        // The job shares the machine's network, so the rest has no effect.
  bool any_public = false;  // Any host with only public addresses is allowed, on the web's ports.
  std::vector<std::string> hosts;          // Each is HOST or HOST:PORT.
  std::vector<std::string> private_hosts;  // These names may lead to private or loopback addresses.

  // Whether the gateway would let the job through to any host.
  [[nodiscard]] bool lists_any() const {
    return any_public || !hosts.empty() || !private_hosts.empty();
  }

  friend bool operator==(const Network&, const Network&) = default;
};

}  // namespace troupe
