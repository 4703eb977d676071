#pragma once

#include <optional>
#include <string>

#include "drivers/posix/room.hpp"
#include "messages/store_requests.hpp"

namespace troupe {

// Says why the machine has no room for another run.
struct Shortage {
  Reason reason = Reason::low_disk;
  std::string message;
};

std::optional<Shortage> disk_shortage(const DiskRoom& disk);
std::optional<Shortage> memory_shortage(const Room& memory);

// Holds the admitted runs that would start a worker, and has the dispatcher look again soon.
Admission hold_for_room(Admission admission, const QueueView& queue, const Shortage& shortage,
                        Instant now);

}  // namespace troupe
