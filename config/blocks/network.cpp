#include "config/blocks/network.hpp"

#include "config/document/scalars.hpp"
#include "messages/network_rules.hpp"

namespace troupe::reading {
namespace {

// Each takes a socket and a thread of the gateway.
constexpr std::size_t max_loopback_ports = 128;

std::optional<std::string> objection_to_host(const std::string& text, bool is_private) {
  const auto entry = parse_host(text);
  if (!entry) {
    return "write a name or an address with no scheme or path, such as packages.example.com, "
           "\"*.example.com\", git.example.com:8443 or \"[fd00::5]:8443\"; for any host, write "
           "public";
  }
  if (const auto address = parse_address(entry->host); address && is_link_local(*address)) {
    return "a link-local address is never allowed, since a cloud machine's credentials are served "
           "from one";
  }
  if (text == "open" || text == "none") {
    return "that word stands alone, as in `network: " + text + '`';
  }
  if (is_private && entry->host == any_public_host) {
    return "name each private host, or write `network: open`";
  }
  return std::nullopt;
}

void add_host(const Value& value, bool is_private, Network& network) {
  const auto text = as_name(value);
  if (!text) {
    return;
  }
  if (const auto objection = objection_to_host(*text, is_private)) {
    value.reject("cannot be " + quote(*text) + "; " + *objection);
  } else if (*text == any_public_host) {
    network.any_public = true;
  } else {
    const bool is_address = parse_address(parse_host(*text).value().host).has_value();
    (is_private && !is_address ? network.private_hosts : network.hosts).push_back(*text);
  }
}

void add_network_entry(const Value& entry, Network& network) {
  if (!entry.is(Node::Kind::mapping)) {
    add_host(entry.required("give it a value or remove it"), false, network);
    return;
  }
  read_fields(entry, [&](Fields& fields) {
    add_host(fields["host"].required("name the host"), as_flag(fields["private"]).value_or(false),
             network);
  });
}

}  // namespace

std::optional<Network> as_network(const Value& value) {
  if (!value) {
    return std::nullopt;
  }
  const auto& word = value.node().text;
  Network network{.open = word == "open", .any_public = word == any_public_host};
  if (value.is(Node::Kind::list)) {
    for (const auto& item : value.items()) {
      add_network_entry(item, network);
    }
  } else if (!network.open && !network.any_public && word != "none") {
    value.reject("must be open, public, none or a list of hosts, such as [packages.example.com]");
  }
  if (loopback_ports(network).size() > max_loopback_ports) {
    value.reject("lists over 128 ports on the loopback; list fewer, or write `network: open`");
  }
  return network;
}

}  // namespace troupe::reading
