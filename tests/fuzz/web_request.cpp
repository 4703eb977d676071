// The input's lines are a web client's target, its Host header and its Cookie header.

#include <algorithm>

#include "app/api/router.hpp"
#include "app/api/run_filter.hpp"
#include "app/node/listener/site.hpp"
#include "drivers/http/url_encoding.hpp"
#include "messages/text/strings.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

template <class Filter>
void check_filter(Result<Filter> (*read)(Query, int), const Query& query) {
  constexpr int max_limit = 100;
  if (const auto filter = read(query, max_limit)) {
    require(filter->limit >= 1 && filter->limit <= max_limit, "a list has a bound");
    const auto again = read(parse_query(query_text(query_of(*filter))), max_limit);
    require(again && again->since == filter->since && query_of(*again) == query_of(*filter),
            "a filter that is passed on stays the same");
  }
}

void check_target(const std::string& target) {
  const HttpRequest request({.method = "GET", .target = target}, {});
  auto query = request.query;
  std::erase_if(query, [](const auto& parameter) { return parameter.second.empty(); });
  require(parse_query(query_text(query)) == query, "a query that is passed on stays the same");
  check_filter(run_filter, query);
  check_filter(delivery_filter, query);

  const auto run = match_path("/v1/runs/*/diff", path_of(request));
  require(!run || (!run->empty() && !contains(*run, "/") && !contains(*run, "?")),
          "a route's star stands for one segment");

  const auto encoded = http::url_encoded(target);
  require(http::url_decoded(encoded) == target && encoded != ".." &&
              encoded.find_first_of("/?#&") == std::string::npos,
          "an encoded text is one segment, and can be read back");

  // A browser drops tabs and line breaks from a URL, and reads a backslash as a slash.
  const auto path = safe_path(target);
  require(path.starts_with('/') && !path.starts_with("//") && !contains(path, "\\") &&
              std::ranges::none_of(path, reading::is_control),
          "signing in leads to no other site");
}

}  // namespace

void exercise(std::string_view input) {
  const Site site{.web = {.url = {true, "troupe.test", 443}}};
  check_target(std::string(take_until('\n', input)));

  auto name = std::string(take_until('\n', input)) + ".attacker.test";
  std::erase_if(name, [](char c) { return c == ':' || c == '[' || c == '\0'; });
  require(!is_own_host(site, name) && !is_own_host(site, name + ":443"),
          "no name in another domain passes for the site's");

  const auto session = cookie_value(site, Cookie::session, input);
  require(
      session.empty() || (contains(input, "__Host-troupe=" + session) && !contains(session, ";")),
      "a session comes from its own cookie");
  std::string value(input);
  std::erase(value, ';');
  require(cookie_value(site, Cookie::session, "other=" + value + "; __Host-troupe=own") == "own",
          "no other cookie can stand in for it");
}

}  // namespace troupe::fuzz
