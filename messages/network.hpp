#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "messages/names.hpp"

namespace troupe {

// A Network is what a job may reach besides its model.
struct Network {
  bool open = false;        // The job shares the machine's network, so the rest has no effect.
  bool any_public = false;  // Any host with only public addresses is allowed, on the web's ports.
  std::vector<std::string> hosts;          // `parse_host` can read each of these.
  std::vector<std::string> private_hosts;  // These names may lead to private or loopback addresses.

  // Whether the gateway would let the job through to any host.
  [[nodiscard]] bool lists_any() const {
    return any_public || !hosts.empty() || !private_hosts.empty();
  }

  friend bool operator==(const Network&, const Network&) = default;
};

// A RefusedHost is a host that the gateway kept a job from.
struct RefusedHost {
  enum class Cause : std::uint8_t {
    unlisted,
    private_address,  // The name leads to an address that is not public.
    link_local,       // No entry of `network` can allow this host.
  };

  std::string host;  // The host is written as an entry of `network` would be.
  Cause cause = Cause::unlisted;

  friend bool operator==(const RefusedHost&, const RefusedHost&) = default;
};

constexpr auto names(RefusedHost::Cause /*tag*/) {
  using enum RefusedHost::Cause;
  return name_table<RefusedHost::Cause>(
      {{unlisted, "unlisted"}, {private_address, "private"}, {link_local, "link-local"}});
}

// A refusal is stored as one word. That of an unlisted host is just the host, as earlier releases
// wrote it.
std::string as_word(const RefusedHost& refused);
RefusedHost refusal_from_word(std::string_view word);

}  // namespace troupe
