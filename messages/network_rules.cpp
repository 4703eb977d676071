#include "messages/network_rules.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "messages/text/strings.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_host_bytes = 253;
constexpr std::array<std::uint16_t, 2> web_ports{80, 443};

// No name on the public internet has one of these endings.
constexpr auto private_endings = std::to_array<std::string_view>(
    {".localhost", ".internal", ".local", ".localdomain", ".home.arpa", ".lan", ".corp"});

bool is_web_port(std::uint16_t port) { return std::ranges::count(web_ports, port) > 0; }

// The resolver would take a name that ends in a number for an address in one of its odd forms.
bool is_host_name(std::string_view name) {
  const auto labels = reading::split(name, '.');
  const auto is_label = [](auto label) { return reading::is_word(label, "-_") && label[0] != '-'; };
  return name.size() <= max_host_bytes && std::ranges::all_of(labels, is_label) &&
         !std::ranges::all_of(labels.back(), reading::is_digit) && !labels.back().starts_with("0x");
}

std::optional<std::string> canonical_host(std::string_view text) {
  const bool has_brackets = text.starts_with('[') && text.ends_with(']');
  auto host = reading::lower_case(has_brackets ? text.substr(1, text.size() - 2) : text);
  if (has_brackets != (host.find(':') != std::string::npos)) {
    return std::nullopt;
  }
  if (const auto address = parse_address(host)) {
    return address_text(*address);
  }
  if (host.ends_with('.')) {
    host.pop_back();
  }
  const auto name = std::string_view(host).substr(host.starts_with("*.") ? 2 : 0);
  return is_host_name(name) ? std::optional(host) : std::nullopt;
}

bool allows_port(const HostPort& entry, std::uint16_t port) {
  return entry.port == 0 ? is_web_port(port) : entry.port == port;
}

bool has_match(const std::vector<std::string>& entries, const HostPort& destination) {
  return std::ranges::any_of(entries, [&](const std::string& text) {
    const auto entry = parse_host(text);
    return entry && allows_port(*entry, destination.port) &&
           (entry->is_wildcard() ? destination.host.ends_with(entry->host.substr(1))
                                 : destination.host == entry->host);
  });
}

std::vector<Address> addresses_in_hosts_file(std::string_view file, const std::string& name) {
  std::vector<Address> addresses;
  for (const auto line : reading::split(file, '\n')) {
    std::istringstream words(reading::lower_case(line.substr(0, line.find('#'))));
    std::string word;
    words >> word;
    for (const auto address = parse_address(word); address && words >> word;) {
      if (word == name) {
        addresses.push_back(*address);
      }
    }
  }
  return addresses;
}

bool has_private_name(const std::string& name) {
  return name.find('.') == std::string::npos ||
         std::ranges::any_of(private_endings, [&](auto ending) { return name.ends_with(ending); });
}

void add_loopback_ports(const HostPort& entry, std::vector<LoopbackPort>& ports) {
  using Texts = std::vector<std::string>;
  const auto numbers =
      entry.port == 0 ? std::vector(web_ports.begin(), web_ports.end()) : std::vector{entry.port};
  for (const auto& address :
       parse_address(entry.host) ? Texts{entry.host} : Texts{"127.0.0.1", "::1"}) {
    for (const auto number : numbers) {
      if (std::ranges::none_of(ports, [&](const LoopbackPort& port) {
            return port.address == address && port.destination.port == number;
          })) {
        ports.push_back({address, {entry.host, number}});
      }
    }
  }
}

}  // namespace

std::optional<HostPort> parse_host(std::string_view text) {
  if (const auto address = parse_address(std::string(text))) {
    return HostPort{address_text(*address)};
  }
  const auto colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  const bool has_port = colon != std::string_view::npos;
  const auto digits = has_port ? text.substr(colon + 1) : "";
  const auto port = reading::parse_number<std::uint16_t>(digits).value_or(0);
  const auto host = canonical_host(text.substr(0, colon));
  if (!host || (has_port && port == 0)) {
    return std::nullopt;
  }
  return HostPort{*host, port};
}

std::string entry_for(const HostPort& destination) {
  const auto& [host, port] = destination;
  return (host.find(':') == std::string::npos ? host : '[' + host + ']') +
         (port == 0 || is_web_port(port) ? "" : ':' + std::to_string(port));
}

bool is_listed(const Network& network, const HostPort& destination) {
  return (network.any_public && is_web_port(destination.port)) ||
         has_match(network.hosts, {std::string(any_public_host), destination.port}) ||
         has_match(network.hosts, destination) || has_match(network.private_hosts, destination);
}

std::optional<RefusedHost> refusal_of_listed(const Network& network, const HostPort& destination,
                                             const std::vector<Address>& addresses) {
  using enum RefusedHost::Cause;
  if (std::ranges::any_of(addresses, is_link_local)) {
    return RefusedHost{entry_for(destination), link_local};
  }
  const auto is_allowed = [&](const Address& address) {
    return is_public(address) ||
           has_match(network.hosts, {address_text(address), destination.port});
  };
  if (has_match(network.private_hosts, destination) || std::ranges::all_of(addresses, is_allowed)) {
    return std::nullopt;
  }
  // An address only needs to be written out.
  return RefusedHost{entry_for(destination),
                     parse_address(destination.host) ? unlisted : private_address};
}

RefusedHost refusal_of_unlisted(const HostPort& destination, std::string_view hosts_file) {
  using enum RefusedHost::Cause;
  const auto address = parse_address(destination.host);
  const auto known =
      address ? std::vector{*address} : addresses_in_hosts_file(hosts_file, destination.host);
  const bool looks_private = known.empty() && has_private_name(destination.host);
  return refusal_of_listed({}, destination, known)
      .value_or(RefusedHost{entry_for(destination), looks_private ? private_address : unlisted});
}

// Where a name and an address share a port, the entry that allows the connection comes first.
std::vector<LoopbackPort> loopback_ports(const Network& network) {
  std::vector<HostPort> entries;
  for (const auto* texts : {&network.private_hosts, &network.hosts}) {
    for (const auto& text : *texts) {
      const auto entry = parse_host(text);
      if (entry && !entry->is_wildcard() && is_loopback_host(entry->host)) {
        entries.insert(parse_address(entry->host) ? entries.begin() : entries.end(), *entry);
      }
    }
  }
  std::vector<LoopbackPort> ports;
  for (const auto& entry : entries) {
    add_loopback_ports(entry, ports);
  }
  return ports;
}

}  // namespace troupe
