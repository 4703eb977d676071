#include "drivers/keeper/gauge.hpp"

#include <algorithm>

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr Duration shortest_pause = 20ms;
constexpr Duration longest_pause = 250ms;

// The machine's room hides a job's growth while something else shrinks, so a job is also measured
// as a matter of routine. The rests are multiples of what the last measurement took.
constexpr Duration routine_interval = 1s;
constexpr int routine_rest = 100;
constexpr int urgent_rest = 2;

}  // namespace

bool Gauge::wants_measuring(const Room& room, Time now) {
  room_ = room;
  least_used_ = std::min(room.used(), least_used_.value_or(room.used()));
  short_since_ = room.is_short() ? std::optional(short_since_.value_or(now)) : std::nullopt;
  is_ranked_ = is_ranked_ && room.is_low();
  if (!terms_.cap && !room.is_low()) {
    return false;
  }
  if (!began_ || !ended_ || (room.is_low() && !is_ranked_)) {
    return true;
  }
  const auto cost = *ended_ - *began_;
  const auto rest = now - *ended_;
  const bool urgent = exceeds_cap(used_ + growth()) || would_relieve(room) ||
                      (room.is_low() && growth() > room.floor / 8);
  return urgent ? rest >= urgent_rest * cost
                : rest >= routine_interval && rest >= routine_rest * cost;
}

void Gauge::begin_measuring(Time now) {
  began_ = now;
  least_used_ = room_.used();
}

void Gauge::measured(std::int64_t used, Time now) {
  used_ = used;
  ended_ = now;
  is_ranked_ = room_.is_low();
}

std::optional<Overuse> Gauge::verdict(const Room& room, Rank rank, Time now) const {
  if (exceeds_cap(used_)) {
    return Overuse{terms_.resource, used_, terms_.cap};
  }
  // No other job can use more than one that holds over half of all that is in use.
  const bool is_first =
      rank == Rank::first ||
      (rank == Rank::unsure &&
       (used_ > room.used() / 2 || now - short_since_.value_or(now) >= terms_.timeout));
  if (is_first && would_relieve(room)) {
    return Overuse{terms_.resource, used_, std::nullopt};
  }
  return std::nullopt;
}

// A small job would relieve a shortage that has only just begun, but the relief would not last.
bool Gauge::would_relieve(const Room& room) const {
  return room.is_short() && room.free + used_ >= room.floor && used_ >= room.floor / 2;
}

Duration Gauge::pause() const {
  auto headroom = room_.free - room_.low_mark();
  if (terms_.cap) {
    headroom = std::min(headroom, *terms_.cap - used_ - growth());
  }
  return std::clamp(Duration(headroom / terms_.growth_per_ms), shortest_pause, longest_pause);
}

}  // namespace troupe
