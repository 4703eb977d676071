#pragma once

#include <variant>

#include "messages/evidence.hpp"

namespace troupe {

struct AtWork {
  Pids pids;
  bool adopted = false;  // It was running already.
};

// A keeper is just starting or just ending. Look again in a moment.
struct InBetween {};

// The launch material of a manual run is ready.
struct AwaitingPerson {};

// What a look at an attempt's folder finds.
using Sighting = std::variant<AtWork, InBetween, AwaitingPerson, Evidence>;

}  // namespace troupe
