#include "app/cli/time_options.hpp"

#include <algorithm>

#include <cctz/civil_time.h>
#include <fmt/format.h>

#include "config/document/scalars.hpp"

namespace troupe::cli {

Result<Instant> parse_time(const std::string& text, const cctz::time_zone& zone) {
  cctz::time_point<std::chrono::seconds> parsed;
  for (const char* form : {"%Y-%m-%dT%H:%M:%E*S%Ez", "%Y-%m-%dT%H:%M:%E*S", "%Y-%m-%dT%H:%M",
                           "%Y-%m-%d %H:%M:%E*S", "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    if (text.find('-') == 4 && cctz::parse(form, text, zone, &parsed)) {
      return Instant(parsed);
    }
  }
  return fail(Fault::invalid,
              fmt::format("\"{}\" is no time; write it like 2027-03-14T00:00:00-05:00", text));
}

Result<Instant> parse_since(const std::string& text, Instant now, const cctz::time_zone& zone) {
  if (const auto age = reading::parse_duration(text)) {
    return now - std::min(*age, now.time_since_epoch());
  }
  if (const auto dated = parse_time(text, zone)) {
    return dated;
  }
  const cctz::civil_day today(cctz::convert(now, zone));
  for (const auto day : {today, today - 1}) {
    const auto time = parse_time(
        fmt::format("{}-{:02}-{:02} {}", day.year(), day.month(), day.day(), text), zone);
    if (time && *time <= now) {
      return time;
    }
  }
  return fail(Fault::invalid,
              fmt::format("--since must be a duration such as 12h or 7d, a date such as "
                          "2027-03-14, or a time such as 08:00 or 2027-03-14T08:00, not \"{}\"",
                          text));
}

Result<Query> with_exact_since(Query options) {
  if (options["since"].empty()) {
    return options;
  }
  return parse_since(options["since"], wall_time(), cctz::local_time_zone())
      .map([&](Instant since) {
        options["since"] = format_instant(since);
        return options;
      });
}

}  // namespace troupe::cli
