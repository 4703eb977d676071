#include "config/blocks/network.hpp"

#include <algorithm>
#include <cstdint>

#include "config/document/scalars.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

std::optional<std::string> as_host(const Value& value) {
  auto host = as_name(value);
  if (!host) {
    return std::nullopt;
  }
  const auto parts = split(*host, ':');
  const auto is_label = [](auto label) { return is_word(label, "-_") && label.front() != '-'; };
  const bool has_good_port =
      parts.size() == 1 ||
      (parts.size() == 2 && parse_number<std::uint16_t>(parts.back()).value_or(0) != 0);
  if (!has_good_port || !std::ranges::all_of(split(parts.front(), '.'), is_label)) {
    value.reject("cannot be " + quote(*host) +
                 "; write one host's whole name, with no wildcard, scheme or path, such as "
                 "packages.example.com or git.example.com:8443");
    return std::nullopt;
  }
  return host;
}

}  // namespace

std::optional<Network> as_network(const Value& value) {
  if (!value) {
    return std::nullopt;
  }
  const auto& word = value.node().text;
  Network network{.open = word == "open", .any_public = word == "public"};
  if (value.is(Node::Kind::list)) {
    for (const auto& item : value.items()) {
      assign(network.hosts.emplace_back(), as_host(item.required("give it a value or remove it")));
    }
  } else if (!network.open && !network.any_public && word != "none") {
    value.reject("must be open, public, none or a list of hosts");
    return std::nullopt;
  }
  return network;
}

}  // namespace troupe::reading
