#include "drivers/housekeeping/trusted_clock.hpp"

#include <sstream>

#include <fmt/core.h>

#include "drivers/state/attempt_folder.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe {
namespace {

// Tools that fake the time for one process change the system's clocks, but not this file.
Duration uptime() {
  std::chrono::seconds::rep seconds = 0;
  char point = 0;
  Duration::rep hundredths = 0;
  std::istringstream(read_regular_file("/proc/uptime", 64).value_or("")) >> seconds >> point >>
      hundredths;
  return std::chrono::seconds(seconds) + Duration(hundredths * 10);
}

// The file is one line: the boot id, and then in milliseconds the uptime, the trusted time and any
// jump.
std::string trust_text(const ClockTrust& trust) {
  const auto& [trusted, boot_id, up, jump] = trust;
  return fmt::format(
      "{} {} {}{}\n", boot_id, up.count(), trusted.time_since_epoch().count(),
      jump ? fmt::format(" {} {}", jump->time.time_since_epoch().count(), jump->age.count()) : "");
}

std::optional<ClockTrust> parse_trust(const std::string& text) {
  std::istringstream words(text);
  ClockTrust trust;
  Duration::rep first = 0;
  Duration::rep second = 0;
  if (!(words >> trust.boot_id >> first >> second)) {
    return std::nullopt;
  }
  trust.uptime = Duration(first);
  trust.trusted = Instant(Duration(second));
  if (words >> first >> second) {
    trust.jump = {Instant(Duration(first)), Duration(second)};
  }
  return trust;
}

}  // namespace

TrustedClock::TrustedClock(const std::filesystem::path& state, std::string boot_id)
    : file_(state / "clock"), boot_id_(std::move(boot_id)) {
  const std::chrono::nanoseconds last_attempt(
      layers::stat_entry(AttemptFolder::parent(state)).mtime);
  trust_ = parse_trust(read_regular_file(file_, 256).value_or(""))
               .value_or(first_trust(Instant(std::chrono::floor<Duration>(last_attempt)), look()));
}

ClockReading TrustedClock::look() const { return {wall_time(), boot_id_, uptime()}; }

ClockTrust TrustedClock::read() {
  const std::scoped_lock lock(mutex_);
  return trust_ = next_trust(trust_, look());
}

void TrustedClock::save() {
  static_cast<void>(
      layers::write_whole(file_, [&](int fd) { return write_all(fd, trust_text(read())); }));
}

std::string jump_warning(const ClockTrust& trust) {
  if (!trust.jump) {
    return "";
  }
  return fmt::format(
      "the clock has jumped ahead, or the machine was off for long. So that nothing is pruned too "
      "early, ages are counted as if it were {}, until the machine has run for {} more",
      format_instant(trust.trusted),
      format_duration(std::chrono::ceil<std::chrono::hours>(clock_probation - trust.jump->age)));
}

}  // namespace troupe
