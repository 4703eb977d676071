#include "drivers/forges/rest.hpp"

#include <algorithm>
#include <cctype>
#include <thread>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "drivers/forges/poll_meter.hpp"
#include "drivers/forges/proof.hpp"
#include "drivers/secrets/secrets.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges {
namespace {

using namespace std::chrono_literals;
using Kind = ForgeError::Kind;

constexpr std::size_t max_quoted_bytes = 300;
constexpr int max_redirects = 3;

std::string without_query(const std::string& path) { return path.substr(0, path.find('?')); }

std::string name_of(const Call& call) { return call.method + " " + without_query(call.path); }

// Returns the forge's own words for an error, on one short line.
std::string explanation(const http::WebResponse& answer, const std::string& secret) {
  const auto json = Field::parse(answer.body);
  const bool is_plain = json["message"].is_text() && !json["errors"];
  auto words = is_plain ? json["message"].text() : answer.body;
  if (json.problem()) {
    return "";
  }
  boost::replace_all(words, secret, "***");
  words = cut_to(std::move(words), max_quoted_bytes);
  std::ranges::replace_if(words, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  return words;
}

// Returns how long to wait, if the answer is a rate limit. GitHub also sends those as 403, and its
// documentation asks for a minute's wait where a secondary limit has no header.
std::optional<Duration> rate_limit(const http::WebResponse& answer, const std::string& words) {
  if (answer.status != 403 && answer.status != 429) {
    return std::nullopt;
  }
  if (answer.retry_after) {
    return answer.retry_after;
  }
  for (const std::string prefix : {"x-ratelimit-", "ratelimit-"}) {
    const auto reset =
        reading::parse_number<std::uint32_t>(header_of(answer.headers, prefix + "reset"));
    if (reset && header_of(answer.headers, prefix + "remaining") == "0") {
      return std::clamp<Duration>(Instant(std::chrono::seconds(*reset)) - wall_time(), 1s, 1h);
    }
  }
  if (answer.status == 429 || words.find("rate limit") != std::string::npos) {
    return 1min;
  }
  return std::nullopt;
}

Kind kind_of(int status) {
  if (status >= 500 || status == 408) {
    return Kind::transient;
  }
  if (status == 401 || status == 403 || status / 100 == 3) {
    return Kind::denied;
  }
  return status == 404 || status == 410 ? Kind::absent : Kind::refused;
}

// Returns where a renamed repository or a transferred issue is now. The token follows it only
// within the API.
std::optional<std::string> moved_to(const http::WebResponse& answer, const std::string& root) {
  auto place = header_of(answer.headers, "location");
  if (place.starts_with('/')) {
    place.insert(0, root.substr(0, root.find('/', root.find("//") + 2)));
  }
  const bool has_moved = answer.status == 301 || answer.status == 307 || answer.status == 308;
  return has_moved && place.starts_with(root + '/') && place.find("/../") == std::string::npos
             ? std::optional(place)
             : std::nullopt;
}

Result<http::WebResponse> metered_fetch(http::WebRequest request) {
  auto* const meter = PollMeter::of_this_thread();
  if (meter != nullptr) {
    meter->prepare(request);
  }
  auto answer = http::fetch(request);
  if (meter != nullptr && answer) {
    meter->note(request, *answer, wall_time());
  }
  return answer;
}

Result<http::WebResponse> fetch_once_known(const http::WebRequest& request,
                                           Instant token_known_by) {
  auto answer = metered_fetch(request);
  for (auto left = token_known_by - wall_time(); left > 0s && answer && answer->status == 401;
       left -= 1s) {
    std::this_thread::sleep_for(1s);
    answer = metered_fetch(request);
  }
  return answer;
}

}  // namespace

ForgeResult<Done> within_poll_share(PollMeter::Need need) {
  const auto* const meter = PollMeter::of_this_thread();
  if (const auto wait = meter == nullptr ? std::nullopt : meter->pause(need, wall_time())) {
    return tl::unexpected(
        ForgeError{Kind::transient, "polls have had their share of the rate limit", wait, true});
  }
  return Done{};
}

std::string cut_to(std::string text, std::size_t bytes) {
  auto end = std::min(text.size(), bytes);
  while (end > 0 && (text[end] & 0xC0) == 0x80) {
    --end;
  }
  text.resize(end);
  return text;
}

std::vector<Comment> merged_by_time(std::vector<Comment> comments, std::vector<Comment> more) {
  std::ranges::move(more, std::back_inserter(comments));
  std::ranges::stable_sort(comments, {},
                           [](const Comment& one) { return parse_time(one.created_at); });
  Rest::keep_last(comments);
  return comments;
}

ForgeResult<std::string> read_token(const SecretRef& token) {
  // A command often asks a service for the token, which may be down for a moment.
  const auto kind = token.source == SecretRef::Source::command ? Kind::transient : Kind::denied;
  return read_secret(token).map_error(
      [&](const std::string& why) { return ForgeError{kind, why}; });
}

tl::unexpected<ForgeError> forge_error(Kind kind, std::string message) {
  return tl::make_unexpected(ForgeError{kind, std::move(message)});
}

std::optional<std::string> next_by_link(const Call& /*call*/, const http::WebResponse& page) {
  const auto links = header_of(page.headers, "link");
  const auto relation = links.find("rel=\"next\"");
  if (relation == std::string::npos) {
    return std::nullopt;
  }
  const auto query = links.find('?', links.rfind('<', relation));
  const auto end = links.rfind('>', relation);
  return query < end ? std::optional(links.substr(query + 1, end - query - 1)) : std::nullopt;
}

ForgeResult<void> Rest::each_page(std::string path,
                                  const std::function<bool(const Field&)>& visit) const {
  Call call{.path = std::move(path)};
  for (int page = 0; page < max_pages; ++page) {
    const auto answer = send(call);
    const auto wants_more = answer.and_then([&](const auto& it) { return take(call, it, visit); });
    if (!wants_more) {
      return tl::make_unexpected(wants_more.error());
    }
    const auto query = *wants_more ? next_page(call, *answer) : std::nullopt;
    if (!query) {
      return {};
    }
    call.path = without_query(call.path) + "?" + *query;
  }
  return forge_error(Kind::refused, fmt::format("{} has over {} pages", name_of(call), max_pages));
}

ForgeResult<http::WebResponse> Rest::send(const Call& call) const {
  http::WebRequest request{call.method, root + call.path, headers, call.body};
  request.headers.try_emplace("Accept", "application/json");
  if (call.method != "GET") {
    request.headers.try_emplace("Content-Type", "application/json");
  }
  if (const auto allowed = within_poll_share(PollMeter::Need::active); !allowed) {
    return failure_of(allowed);
  }
  auto answer = fetch_once_known(request, token_known_by);
  for (int hop = 0; hop < max_redirects && answer; ++hop) {
    const auto place = moved_to(*answer, root);
    if (!place) {
      break;
    }
    request.url = *place;
    answer = fetch_once_known(request, token_known_by);
  }
  return std::move(answer).map_error([&](const Failure& failure) {
    const auto lasting = failure.fault == Fault::invalid ? Kind::denied : Kind::refused;
    const auto place = root.substr(root.rfind('@') + 1);  // The URL may hold a password.
    return ForgeError{failure.fault == Fault::unavailable ? Kind::transient : lasting,
                      fmt::format("{} failed at {}: {}", name_of(call), place, failure.message)};
  });
}

ForgeResult<Done> Rest::tell(const Call& call) const {
  return send(call).and_then([&](const http::WebResponse& answer) -> ForgeResult<Done> {
    return answer.status / 100 == 2 ? ForgeResult<Done>() : tl::unexpected(error_of(call, answer));
  });
}

ForgeResult<std::string> Rest::download(const std::string& path, Credentials credentials) const {
  const Call call{.path = path};
  Rest first{root, credentials == Credentials::token ? headers : Headers(), secret};
  first.headers["Accept"] = "*/*";
  auto answer = first.send(call);
  for (int hop = 0; hop < max_redirects && answer && answer->status / 100 == 3; ++hop) {
    const auto location = header_of(answer->headers, "location");
    if (!location.starts_with("https://") &&
        !(location.starts_with("http://") && root.starts_with("http://"))) {
      break;
    }
    // The address may hold a signature, so no message repeats it.
    answer = http::fetch({.url = location}).map_error([&](const Failure& failure) {
      return ForgeError{Kind::refused,
                        name_of(call) + " led to a place that failed: " + failure.message};
    });
  }
  if (answer && answer->status / 100 != 2) {
    return tl::unexpected(error_of(call, *answer));
  }
  return std::move(answer).map([](http::WebResponse&& whole) { return std::move(whole.body); });
}

ForgeError Rest::error_of(const Call& call, const http::WebResponse& answer) const {
  const auto words = answer.status / 100 == 3
                         ? "a redirect that leads out of the API; check the forge's url"
                         : explanation(answer, secret);
  const auto message = fmt::format("{} was answered with {}{}{}", name_of(call), answer.status,
                                   words.empty() ? "" : ": ", words);
  if (const auto wait = rate_limit(answer, words)) {
    return {Kind::transient, "the forge limits the rate: " + message, wait};
  }
  // GitHub answers so to what follows too closely on the account's last text, and takes it later.
  if (answer.status == 422 && words.find("submitted too quickly") != std::string::npos) {
    return {Kind::transient, message};
  }
  // Nothing is missing and the token is fine, so the work waits for the upgrade.
  if (answer.status == 410 && reading::lower_case(words).find("version") != std::string::npos) {
    return {Kind::transient, message + "; that version of the API has ended, so upgrade Troupe"};
  }
  return {kind_of(answer.status), message, answer.retry_after};
}

tl::unexpected<ForgeError> Rest::unreadable(const Call& call, const Field& json) const {
  const auto& problem = json.problem().value();
  if (json.is_too_large()) {  // A retry would get the same oversized list.
    return forge_error(Kind::refused,
                       fmt::format("the answer to {} is too large: {}", name_of(call), problem));
  }
  // The answer may be a proxy's maintenance page, so a retry can help.
  return forge_error(Kind::transient,
                     fmt::format("the answer to {} makes no sense: {}", name_of(call), problem));
}

}  // namespace troupe::forges
