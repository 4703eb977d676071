#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "drivers/http/web.hpp"

namespace troupe::forges {

// A PollMeter keeps the polls of one forge within a quarter of its rate limit. It makes their
// requests conditional, counts what the forge charges for, and reads the forge's clock. Only one
// thread at a time may use it.
class PollMeter {
 public:
  // While a Scope lives, its thread's calls to a forge's API go through the meter.
  class Scope {
   public:
    explicit Scope(PollMeter& meter);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();
  };

  // Quiet repositories get only the first half of the share, so that active ones keep the rest.
  enum class Need : std::uint8_t { quiet, active };

  static PollMeter* of_this_thread();

  // Returns how long polls have to wait, if they have had their share or the token has little left.
  [[nodiscard]] std::optional<Duration> pause(Need need, Instant now) const;

  // These two go around a request. An answer that says that nothing has changed is replaced by the
  // one that was kept.
  void prepare(http::WebRequest& request) const;
  void note(const http::WebRequest& request, http::WebResponse& answer, Instant now);

  // Returns how far the forge's clock is ahead of the node's, once the forge has answered at all.
  [[nodiscard]] std::optional<Duration> clock_offset() const { return clock_offset_; }

 private:
  struct Window {
    std::int64_t limit = 0;
    std::int64_t remaining = 0;
    std::int64_t spent = 0;
  };

  struct Kept {
    std::string url;
    http::WebResponse answer;
  };

  void count(const http::WebResponse& answer, Instant now);
  void keep(const std::string& url, const http::WebResponse& answer);

  // The key is the window's end by the forge's clock, and what it limits.
  std::map<std::pair<Instant, std::string>, Window> windows_;
  std::list<Kept> kept_;  // The one that was used last comes first.
  std::unordered_map<std::string, std::list<Kept>::iterator> kept_by_url_;
  std::size_t kept_bytes_ = 0;
  std::optional<Duration> clock_offset_;
};

}  // namespace troupe::forges
