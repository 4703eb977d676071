#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "drivers/posix/room.hpp"
#include "messages/resources.hpp"
#include "messages/time.hpp"

namespace troupe {

// A rank says where a job stands among the node's jobs in its use of one resource.
enum class Rank : std::uint8_t {
  first,
  unsure,  // No job is known to use more, but some job has not been measured yet.
  behind,
};

// A gauge decides for one resource when the keeper measures the job, and whether it ends it.
// Measuring a job is dear and reading the machine's room is cheap, so the room says when a
// measurement is worth its cost. A gauge does no I/O and is told the time.
class Gauge {
 public:
  using Time = std::chrono::steady_clock::time_point;

  struct Terms {
    Resource resource = Resource::memory;
    std::optional<std::int64_t> cap;
    std::int64_t growth_per_ms = 1;  // A job is expected to take the resource no faster than this.
    Duration timeout{};              // A shortage waits this long for other jobs to be measured.
  };

  explicit Gauge(Terms terms) : terms_(terms) {}

  // The gauge takes note of the machine's room, and says whether the job is to be measured now.
  bool wants_measuring(const Room& room, Time now);

  void begin_measuring(Time now);
  void measured(std::int64_t used, Time now);

  [[nodiscard]] bool exceeds_cap(std::int64_t used) const {
    return terms_.cap && used > *terms_.cap;
  }

  // The verdict says whether the job, as last measured, has to end.
  [[nodiscard]] std::optional<Overuse> verdict(const Room& room, Rank rank, Time now) const;

  // This is true if there is a shortage that ending the job, as last measured, would relieve.
  [[nodiscard]] bool would_relieve(const Room& room) const;

  // The room can be left unread for this long.
  [[nodiscard]] Duration pause() const;

 private:
  [[nodiscard]] std::int64_t growth() const { return room_.used() - least_used_.value_or(0); }

  Terms terms_;
  Room room_;
  std::int64_t used_ = 0;
  // Growth counts from the least that the machine has used since the last measurement began.
  std::optional<std::int64_t> least_used_;
  std::optional<Time> began_;
  std::optional<Time> ended_;
  std::optional<Time> short_since_;
  bool is_ranked_ = false;  // The job was measured since the room became low.
};

}  // namespace troupe
