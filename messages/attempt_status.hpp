#pragma once

#include <variant>

#include "messages/evidence.hpp"

namespace troupe {

struct Running {
  Pids pids;
  bool adopted = false;  // It was running already.
};

// A keeper is just starting or just ending. Look again in a moment.
struct Transitioning {};

// The launch material of a manual run is ready.
struct AwaitingPerson {};

// What a look at an attempt's folder finds.
using AttemptStatus = std::variant<Running, Transitioning, AwaitingPerson, Evidence>;

}  // namespace troupe
