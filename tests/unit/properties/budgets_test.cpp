#include <algorithm>
#include <cmath>

#include "actors/dispatcher/admission.hpp"
#include "actors/dispatcher/budget_windows.hpp"
#include "tests/unit/properties/calendar.hpp"
#include "tests/unit/properties/choices.hpp"

namespace troupe::properties {
namespace {

using namespace std::chrono_literals;

constexpr Instant now(1000h);
constexpr std::array windows{Window::daily, Window::weekly, Window::monthly};

// Tenths do not add up exactly as doubles, so the oracle counts in whole ones.
double dimes(int count) { return count / 10.0; }
long in_dimes(double usd) { return std::lround(usd * 10); }

// Every cap fits every budget, since one that cannot is let through to be refused.
Candidate any_candidate(int number) {
  Candidate run{.id = {std::to_string(number)},
                .workspace = one_in(2) ? one_of({"/a", "/a/b", "/a/c", "/ab", "/d"}) : "",
                .needs_slot = !one_in(8)};
  if (one_in(6)) {
    run.retry_at = now + one_of({-1ms, 0ms, 1ms});
    run.workspace = "/retry-" + run.id.text;
  } else {
    run.charge = {between(0, 1), dimes(between(0, 3))};
    run.hold = sometimes(5, Hold{run.id});
  }
  return run;
}

// A Round is one decision of the dispatcher, with budgets that are nearly used up.
struct Round {
  Round() {
    for (const auto window : windows) {
      if (one_in(2)) {
        budgets[window] = {sometimes<std::int64_t>(2, between(0, 5)),
                           sometimes(2, dimes(between(3, 9)))};
        if (!one_in(4)) {
          queue.charged[window] = {between(0, 3), dimes(between(0, 6))};
        }
      }
    }
    queue.running = between(0, 3);
    if (one_in(3)) {
      queue.busy.emplace_back(one_of({"/a", "/a/b"}));
    }
    for (int count = between(1, 10); count > 0; --count) {
      queue.candidates.push_back(any_candidate(count));
    }
    admission = admit(queue, slots, budgets, now);
    for (const auto& run : queue.candidates) {
      (std::ranges::count(admission.runs, run.id) > 0 ? admitted : waiting).push_back(run);
    }
  }

  // Whether the charge fits beside what was charged before, and by the runs that were admitted.
  [[nodiscard]] bool has_room_for(const BudgetCharge& charge, const RunId& own) const {
    return std::ranges::all_of(budgets, [&](const auto& entry) {
      const auto& [window, budget] = entry;
      auto sum = queue.charged.contains(window) ? queue.charged.at(window) : BudgetCharge{};
      for (const auto& run : admitted) {
        sum.starts += run.id == own ? 0 : run.charge.starts;
        sum.usd += run.id == own ? 0 : run.charge.usd;
      }
      return (charge.starts == 0 || !budget.starts ||
              sum.starts + charge.starts <= *budget.starts) &&
             (charge.usd == 0 || !budget.usd ||
              in_dimes(sum.usd + charge.usd) <= in_dimes(*budget.usd));
    });
  }

  [[nodiscard]] long slots_taken() const {
    return std::ranges::count(admitted, true, &Candidate::needs_slot);
  }

  int slots = between(1, 8);
  Budgets budgets;
  QueueView queue;
  Admission admission;
  std::vector<Candidate> admitted;
  std::vector<Candidate> waiting;
};

RC_GTEST_PROP(BudgetProperty, AdmissionNeverOverdraws, ()) {
  const Round round;
  RC_ASSERT(round.admitted.size() == round.admission.runs.size());
  for (const auto& run : round.admitted) {
    RC_ASSERT(round.has_room_for(run.charge, run.id));
    RC_ASSERT(run.retry_at.value_or(now) <= now);
  }
  RC_ASSERT(round.slots_taken() <= std::max(0, round.slots - round.queue.running));
}

RC_GTEST_PROP(BudgetProperty, NoRunWaitsWithoutAReason, ()) {
  const Round round;
  for (const auto& run : round.waiting) {
    const bool has_room = round.has_room_for(run.charge, run.id);
    const bool has_slot =
        !run.needs_slot || round.queue.running + round.slots_taken() < round.slots;
    if (run.retry_at > now) {
      RC_ASSERT(round.admission.look_again.has_value());
    } else if (std::ranges::count(round.admission.holds, run.id, &Hold::run) > 0) {
      RC_ASSERT(!has_room && round.admission.awaits_budget);
    } else if (run.workspace.empty()) {
      RC_ASSERT(!has_room || !has_slot);
    }
  }
}

RC_GTEST_PROP(BudgetProperty, NoTwoRunsShareAFolder, ()) {
  const Round round;
  auto folders = round.queue.busy;
  for (const auto& run : round.admitted) {
    if (run.workspace.empty()) {
      continue;
    }
    for (const auto& folder : folders) {
      const auto mine = run.workspace.string() + '/';
      const auto theirs = folder.string() + '/';
      RC_ASSERT(!mine.starts_with(theirs) && !theirs.starts_with(mine));
    }
    folders.push_back(run.workspace);
  }
}

RC_GTEST_PROP(BudgetProperty, WindowsTurnWithTheLocalCalendar, ()) {
  const auto moment = awkward_moment();
  const auto day_at = [&](Instant time) {
    return cctz::civil_day(cctz::convert(time, moment.zone));
  };
  const auto today = day_at(moment.time);
  const std::map<Window, cctz::civil_day> first_days{
      {Window::daily, today},
      {Window::weekly, today - static_cast<int>(cctz::get_weekday(today))},
      {Window::monthly, today - (today.day() - 1)}};
  for (const auto& [window, first_day] : first_days) {
    const auto start = window_starts({{window, {}}}, moment.zone, moment.time).at(window);
    RC_ASSERT(start <= moment.time);
    RC_ASSERT(day_at(start) == first_day && day_at(start - 1ms) < first_day);
    RC_ASSERT(window_end(window, moment.zone, moment.time) > moment.time);
  }
  const auto midnight = next_midnight(moment.zone, moment.time);
  RC_ASSERT(midnight > moment.time);
  RC_ASSERT(day_at(midnight) > today && day_at(midnight - 1ms) == today);
}

}  // namespace
}  // namespace troupe::properties
