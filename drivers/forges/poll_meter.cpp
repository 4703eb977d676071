#include "drivers/forges/poll_meter.hpp"

#include <algorithm>

#include <curl/curl.h>

#include "drivers/forges/field.hpp"
#include "drivers/forges/proof.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges {
namespace {

constexpr int not_modified = 304;
constexpr std::size_t max_kept_bytes = 16UL << 20;
constexpr std::size_t bytes_beside_body = 2048;
constexpr std::size_t full_page = 100;

thread_local PollMeter* active_meter = nullptr;

// A tag covers only the body, which stays the same when a full last page gets a successor.
bool may_get_a_next_page(const http::WebResponse& page) {
  return page.body.starts_with('[') &&
         header_of(page.headers, "link").find("rel=\"next\"") == std::string::npos &&
         Field::parse(page.body).items().size() >= full_page;
}

}  // namespace

PollMeter::Scope::Scope(PollMeter& meter) { active_meter = &meter; }

PollMeter::Scope::~Scope() { active_meter = nullptr; }

PollMeter* PollMeter::of_this_thread() { return active_meter; }

std::optional<Duration> PollMeter::pause(Need need, Instant now) const {
  std::optional<Duration> longest;
  for (const auto& [key, window] : windows_) {
    const auto left = key.first - (now + clock_offset_.value_or(Duration()));
    const auto quarter = window.limit / 4;
    const auto share = need == Need::quiet ? quarter / 2 : quarter;
    if (left > Duration() && (window.spent >= share || window.remaining < quarter)) {
      longest = std::min<Duration>(left, std::chrono::hours(1));
    }
  }
  return longest;
}

void PollMeter::prepare(http::WebRequest& request) const {
  const auto kept = kept_by_url_.find(request.url);
  if (request.method == "GET" && kept != kept_by_url_.end()) {
    request.headers["If-None-Match"] = header_of(kept->second->answer.headers, "etag");
  }
}

void PollMeter::note(const http::WebRequest& request, http::WebResponse& answer, Instant now) {
  const auto date = curl_getdate(header_of(answer.headers, "date").c_str(), nullptr);
  clock_offset_ =
      date < 0 ? clock_offset_.value_or(Duration()) : Instant(std::chrono::seconds(date)) - now;
  count(answer, now + *clock_offset_);
  const auto kept = kept_by_url_.find(request.url);
  if (answer.status == not_modified && kept != kept_by_url_.end()) {
    answer = kept->second->answer;
    kept_.splice(kept_.begin(), kept_, kept->second);
  } else if (answer.status == 200 && request.method == "GET") {
    keep(request.url, answer);
  }
}

// Only GitHub, which names the limit's resource, charges nothing for an answer without news.
void PollMeter::count(const http::WebResponse& answer, Instant now) {
  std::erase_if(windows_, [&](const auto& window) { return window.first.first <= now; });
  for (const std::string prefix : {"x-ratelimit-", "ratelimit-"}) {
    const auto number = [&](const char* name) {
      return reading::parse_number<std::uint32_t>(header_of(answer.headers, prefix + name));
    };
    const auto limit = number("limit");
    const auto remaining = number("remaining");
    const auto reset = number("reset");
    if (limit && remaining && reset) {
      const auto resource = header_of(answer.headers, prefix + "resource");
      auto& window = windows_[{Instant(std::chrono::seconds(*reset)), resource}];
      const bool is_free = answer.status == not_modified && !resource.empty();
      window = {*limit, *remaining, window.spent + (is_free ? 0 : 1)};
    }
  }
}

void PollMeter::keep(const std::string& url, const http::WebResponse& answer) {
  const auto drop = [&](std::list<Kept>::iterator kept) {
    kept_bytes_ -= kept->answer.body.size() + bytes_beside_body;
    kept_by_url_.erase(kept->url);
    kept_.erase(kept);
  };
  if (const auto earlier = kept_by_url_.find(url); earlier != kept_by_url_.end()) {
    drop(earlier->second);
  }
  if (!answer.headers.contains("etag") || may_get_a_next_page(answer)) {
    return;
  }
  kept_by_url_[url] = kept_.insert(kept_.begin(), {url, answer});
  kept_bytes_ += answer.body.size() + bytes_beside_body;
  while (kept_bytes_ > max_kept_bytes) {
    drop(std::prev(kept_.end()));
  }
}

}  // namespace troupe::forges
