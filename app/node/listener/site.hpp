#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "config/web.hpp"
#include "drivers/http/message.hpp"
#include "messages/failure.hpp"

// These rules guard the web page and the API against other sites that are open in the same browser.
namespace troupe {

// A Site is the config's `web`, or the one that `troupe web` has opened on loopback.
struct Site {
  std::string id;  // Links and sessions hold only on the site with this id.
  Web web;
};

// A name that is not the site's may have been pointed at this machine by anyone. An address cannot
// have been, and a proxy or a local client may use one.
bool is_own_host(const Site& site, const std::string& host);

// Tells whether a request that has a cookie comes from the site's own page.
bool is_own_origin(const Site& site, const std::string& origin);

tl::unexpected<Failure> foreign_origin(const Site& site);

enum class Cookie : std::uint8_t { session, sign_in };

// Returns an empty text if the header lacks the cookie.
std::string cookie_value(const Site& site, Cookie cookie, std::string_view header);

// Returns the value of Set-Cookie. A lifetime of zero deletes the cookie.
std::string cookie_setting(const Site& site, Cookie cookie, const std::string& value,
                           Duration lifetime);

// Returns the path if it is safe to send a browser there, and otherwise the home page's.
std::string safe_path(const std::string& path);

// A response keeps any of these headers that it has already.
void add_security_headers(const Site& site, http::Response& response);

std::string page_policy(const std::string& nonce);

}  // namespace troupe
