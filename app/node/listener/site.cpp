#include "app/node/listener/site.hpp"

#include <fmt/core.h>

#include "messages/addresses.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

// A browser lets no other host set a cookie with this prefix. On loopback, cookies are shared among
// ports, so there the port keeps two nodes apart.
std::string cookie_name(const Site& site, Cookie cookie) {
  const auto& url = site.web.url;
  return (url.is_secure ? "__Host-troupe" : fmt::format("troupe-{}", url.port)) +
         (cookie == Cookie::sign_in ? "-sign-in" : "");
}

}  // namespace

bool is_own_host(const Site& site, const std::string& host) {
  const bool is_v6 = host.starts_with('[');
  const auto name = reading::lower_case(is_v6 ? host.substr(1, host.find(']') - 1)
                                              : host.substr(0, host.find(':')));
  return name == site.web.url.host || name == "localhost" || parse_address(name);
}

bool is_own_origin(const Site& site, const std::string& origin) {
  return origin == site.web.url.origin();
}

tl::unexpected<Failure> foreign_origin(const Site& site) {
  return fail(Fault::forbidden, "a session can act only from the page at " + site.web.url.origin());
}

std::string cookie_value(const Site& site, Cookie cookie, std::string_view header) {
  const auto start = cookie_name(site, cookie) + '=';
  for (const auto part : reading::split(header, ';')) {
    if (const auto pair = reading::trim(part); pair.starts_with(start)) {
      return std::string(pair.substr(start.size()));
    }
  }
  return "";
}

// The cookie for signing in must come along when the forge sends the browser back.
std::string cookie_setting(const Site& site, Cookie cookie, const std::string& value,
                           Duration lifetime) {
  return fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite={}{}",
                     cookie_name(site, cookie), value, lifetime / std::chrono::seconds(1),
                     cookie == Cookie::sign_in ? "Lax" : "Strict",
                     site.web.url.is_secure ? "; Secure" : "");
}

std::string safe_path(const std::string& path) {
  const bool is_safe = path.starts_with('/') && !path.starts_with("//") && path.size() < 1000 &&
                       reading::is_word(path, "/?&=%+-_.~:,*");
  return is_safe ? path : "/";
}

void add_security_headers(const Site& site, http::Response& response) {
  response.headers.insert(
      {{"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox"},
       {"X-Content-Type-Options", "nosniff"},
       {"Referrer-Policy", "same-origin"},
       {"Cross-Origin-Opener-Policy", "same-origin"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Cache-Control", "no-store"}});
  if (site.web.url.is_secure) {
    response.headers.emplace("Strict-Transport-Security", "max-age=31536000");
  }
  if (response.status == 401) {
    response.headers.emplace("WWW-Authenticate", "Bearer");
  }
}

std::string page_policy(const std::string& nonce) {
  return fmt::format(
      "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; img-src 'self'; "
      "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
      "require-trusted-types-for 'script'",
      nonce);
}

}  // namespace troupe
