#include "app/setup/checks.hpp"
#include "drivers/http/resolver.hpp"
#include "messages/network_advice.hpp"
#include "messages/network_rules.hpp"

namespace troupe::setup {

void check_network(const Checkup& checkup, const Network& network) {
  constexpr std::uint16_t https_port = 443;
  if (checkup.config.sandbox == Sandbox::none) {
    return;
  }
  auto entries = network.hosts;
  entries.insert(entries.end(), network.private_hosts.begin(), network.private_hosts.end());
  std::vector<RefusedHost> refusals;
  for (const auto& text : entries) {
    const auto listed = parse_host(text);
    if (!listed || listed->is_wildcard() || listed->host == any_public_host) {
      continue;
    }
    const HostPort entry{listed->host, listed->port == 0 ? https_port : listed->port};
    if (const auto addresses = resolve_host(entry.host); !addresses) {
      checkup.add(Health::note, "network", addresses.error().message);
    } else if (auto refused = refusal_of_listed(network, entry, *addresses)) {
      refusals.push_back({text, refused->cause});
    }
  }
  if (!refusals.empty()) {
    const auto [refused, line] = network_advice(network, refusals);
    checkup.add(Health::failed, "network", "the gateway would refuse " + refused,
                line.empty() ? "remove that from `network`" : "write " + line);
  }
}

}  // namespace troupe::setup
