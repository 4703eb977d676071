#pragma once

#include <variant>

#include "messages/evidence.hpp"

namespace troupe {

struct Running {
  Pids pids;
  bool adopted = false;  // The attempt was running already.
};

// A keeper is just starting or just ending, so the caller should look again in a moment.
struct Transitioning {};

// The files for a manual run are ready.
struct AwaitingPerson {};

// An AttemptStatus is what an attempt's folder shows.
using AttemptStatus = std::variant<Running, Transitioning, AwaitingPerson, Evidence>;

}  // namespace troupe
