#include <regex>

#include "config/blocks/blocks.hpp"
#include "config/blocks/forges.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "config/forge_terms.hpp"
#include "messages/addresses.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

constexpr std::size_t max_web_url_bytes = 300;

std::optional<WebAddress> as_web_address(const Value& value) {
  const auto url = as_url(value);
  if (!url) {
    return std::nullopt;
  }
  const auto text = lower_case(*url);
  std::smatch parts;
  const bool is_origin =
      text.size() <= max_web_url_bytes &&
      std::regex_match(text, parts,
                       std::regex(R"(http(s?)://([a-z0-9._-]+|\[[0-9a-f:]+\])(?::([0-9]+))?)"));
  WebAddress address{parts[1].length() > 0, parts[2]};
  const auto* usual_port = address.is_secure ? "443" : "80";
  address.port =
      parse_number<std::uint16_t>(parts[3].matched ? parts[3].str() : usual_port).value_or(0);
  if (!is_origin || address.port == 0) {
    value.reject(
        "must be a host in ASCII with no path, and perhaps a port, such as "
        "https://troupe.example.org or http://localhost:8740");
    return std::nullopt;
  }
  if (!address.is_secure && !is_loopback_host(address.host)) {
    value.reject(
        "must start with https://, since sessions and tokens would cross the network in the clear; "
        "put a proxy with TLS in front of `listen`, or use http://localhost:8740");
    return std::nullopt;
  }
  return address;
}

std::optional<ForgeName> as_login_forge(const Value& value, const WebAddress& url,
                                        const Config& config) {
  const auto name = as_name(value);
  if (!name) {
    return std::nullopt;
  }
  const auto forge = config.forges.find({*name});
  if (forge == config.forges.end()) {
    value.reject("is " + quote(*name) + ", which is not configured; " +
                 advice_for_unknown_forge(*name, config));
  } else if (!terms_of(forge->second.type).has_login) {
    value.reject(
        "names a forge that Troupe cannot sign people in with; remove it, and use `troupe "
        "web` and `troupe token`");
  } else if (!forge->second.oauth) {
    value.reject("needs `forges." + *name + ".oauth`, with the `id` and `secret` of an OAuth " +
                 "application whose redirect URI is " + url.origin() + "/auth/callback");
  }
  return ForgeName{*name};
}

// A browser reaches a plain address on loopback with no proxy in between.
ListenAddress listen_address_for(const WebAddress& url) {
  if (url.is_secure || url.port == 0) {
    return {};
  }
  const bool is_v6 = url.host.starts_with('[');
  const auto ip = is_v6 ? url.host.substr(1, url.host.size() - 2) : url.host;
  return {parse_address(ip) ? ip : ListenAddress{}.ip, url.port};
}

}  // namespace

void read_web(Fields& top, Config& config) {
  read_fields(top["web"], [&](Fields& fields) {
    auto& web = config.web.emplace();
    assign(web.url, as_web_address(fields["url"].required("give the address that people open")));
    web.login = as_login_forge(fields["login"], web.url, config);
    for (const auto& admin : fields["admins"].items()) {
      const auto login = as_written(admin.required("name a login")).value_or("");
      web.admins.push_back(lower_case(login.substr(login.starts_with('@') ? 1 : 0)));
    }
    if (!fields["login"] && !web.admins.empty()) {
      fields["admins"].reject(
          "needs `login`, which names the forge that these people sign in with");
    }
    if (!top["listen"]) {
      config.listen = listen_address_for(web.url);
    }
  });
}

}  // namespace troupe::reading
