#include <algorithm>

#include <arpa/inet.h>

#include "config/blocks/blocks.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

constexpr std::string_view blocked = "blocked";

// Other names are not looked up, since what they stand for decides who can reach the node.
std::optional<std::string> ip_of(const std::string& host) {
  if (host == "localhost") {
    return "127.0.0.1";
  }
  const bool is_v6 = host.starts_with('[') && host.ends_with(']');
  const auto ip = is_v6 ? host.substr(1, host.size() - 2) : host;
  in6_addr parsed{};
  return ::inet_pton(is_v6 ? AF_INET6 : AF_INET, ip.c_str(), &parsed) == 1 ? std::optional(ip)
                                                                           : std::nullopt;
}

NotifyOn as_notify_on(const Value& list) {
  Names valid;
  for (const auto& [state, name] : names(RunState{})) {
    if (has_ended(state)) {
      valid.emplace_back(name);
    }
  }
  valid.emplace_back(blocked);
  if (list.is(Node::Kind::list) && list.is_empty()) {
    list.reject("is empty, so nothing would be sent; name a state, or remove `notify`");
  }
  NotifyOn on;
  for (const auto& item : list.items()) {
    const auto name = as_one_of(item.required("name a state"), valid).value_or("");
    on.blocked = on.blocked || name == blocked;
    if (const auto state = from_name<RunState>(name)) {
      on.ends.insert(*state);
    }
  }
  return on;
}

void read_notify(Fields& fields, Config& config) {
  auto& notify = config.notify.emplace();
  assign(notify.url,
         as_secret(fields["url"].required("say where the webhook's URL is"), config.root));
  if (const auto on = fields["on"]) {
    notify.on = as_notify_on(on);
  }
  // A rule that has paused, or whose run has asked a question, would otherwise stay silent for
  // good.
  notify.on.paused = notify.on.questions = true;
}

}  // namespace

std::optional<ListenAddress> as_address(const Value& value) {
  const auto text = as_name(value);
  if (!text) {
    return std::nullopt;
  }
  const auto colon = text->rfind(':');
  const auto ip = ip_of(text->substr(0, colon));
  const auto port = parse_number<std::uint16_t>(text->substr(colon + 1)).value_or(0);
  if (!ip || port == 0) {
    value.reject(
        "must be a host and a port from 1 to 65535, where the host is an IP address or localhost, "
        "such as 127.0.0.1:8740, 0.0.0.0:8740 or \"[::1]:8740\"");
    return std::nullopt;
  }
  return ListenAddress{*ip, port};
}

void read_monitoring(Fields& top, Config& config) {
  const auto takes_webhooks = [](const auto& forge) { return forge.second.secret.has_value(); };
  if (std::ranges::any_of(config.forges, takes_webhooks)) {
    config.listen.emplace();
  }
  assign(config.listen, as_address(top["listen"]));
  assign(config.log_format, as_enum<LogFormat>(top["logFormat"]));
  read_fields(top["notify"], [&](Fields& fields) { read_notify(fields, config); });
}

}  // namespace troupe::reading
