#include "messages/network_advice.hpp"

#include <algorithm>

#include <boost/algorithm/string/join.hpp>

#include "messages/network_rules.hpp"

namespace troupe {
namespace {

void add_once(std::vector<std::string>& texts, const std::string& text) {
  if (std::ranges::find(texts, text) == texts.end()) {
    texts.push_back(text);
  }
}

std::string with_cause(const RefusedHost& refused) {
  switch (refused.cause) {
    case RefusedHost::Cause::private_address: return refused.host + " (a private address)";
    case RefusedHost::Cause::link_local: return refused.host + " (link-local, so never allowed)";
    case RefusedHost::Cause::unlisted: break;
  }
  return refused.host;
}

// Each host is quoted, since YAML would misread a wildcard or an IPv6 address.
std::string network_line(const Network& network) {
  std::vector<std::string> items;
  if (network.any_public) {
    items.emplace_back(any_public_host);
  }
  for (const auto& host : network.hosts) {
    if (std::ranges::find(network.private_hosts, host) == network.private_hosts.end()) {
      items.push_back('"' + host + '"');
    }
  }
  for (const auto& host : network.private_hosts) {
    items.push_back("{host: \"" + host + "\", private: true}");
  }
  return "network: [" + boost::join(items, ", ") + ']';
}

}  // namespace

NetworkAdvice network_advice(Network network, const std::vector<RefusedHost>& refusals) {
  std::vector<std::string> refused;
  bool can_help = false;
  for (const auto& refusal : refusals) {
    add_once(refused, with_cause(refusal));
    if (refusal.cause != RefusedHost::Cause::link_local) {
      can_help = true;
      add_once(
          refusal.cause == RefusedHost::Cause::unlisted ? network.hosts : network.private_hosts,
          refusal.host);
    }
  }
  return {boost::join(refused, ", "), can_help ? network_line(network) : ""};
}

}  // namespace troupe
