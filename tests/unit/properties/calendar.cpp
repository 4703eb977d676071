#include "tests/unit/properties/calendar.hpp"

#include "tests/unit/properties/choices.hpp"

namespace troupe::properties {

Moment awkward_moment() {
  using namespace std::chrono;
  const std::string name = one_of({
      "UTC", "Europe/Berlin", "America/New_York",
      "America/Havana",       // It skips midnight, and repeats it.
      "America/Santiago",     // It goes back at midnight.
      "America/St_Johns",     // Until 2011, it went back over midnight.
      "Antarctica/Troll",     // It changes by two hours.
      "Australia/Lord_Howe",  // It changes by half an hour.
      "Pacific/Chatham",      // It changes at a quarter to the hour.
      "Pacific/Apia",         // It skipped a day in 2011.
  });
  cctz::time_zone zone;
  RC_ASSERT(cctz::load_time_zone(name, &zone));

  // tzdata lists changes up to 2037, and has only a rule for later ones.
  const year in(one_in(4) ? 2011 : between(2005, 2045));
  sys_seconds anchor = sys_days(in / 1 / 1) + days(between(0, 365));
  if (cctz::time_zone::civil_transition change; zone.next_transition(anchor, &change)) {
    anchor = zone.lookup(change.to).trans;
  }
  const int reach = one_of({1, 2 * 3600, 26 * 3600});
  const Instant time = anchor + seconds(between(-reach, reach)) + Duration(one_of({0, 1, 999}));
  RC_LOG() << format_instant(time) << " in " << name << '\n';
  return {zone, time};
}

}  // namespace troupe::properties
