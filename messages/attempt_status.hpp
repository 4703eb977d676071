#pragma once

#include <filesystem>
#include <optional>
#include <variant>

#include "messages/evidence.hpp"

namespace troupe {

struct Running {
  Pids pids;
  bool adopted = false;  // The attempt was running already.
  std::optional<SetupRecord> setup;
};

// The attempt waits for a set-up, which may be another attempt's.
struct SettingUp {
  std::filesystem::path build;  // This is the folder of the set-up's keeper.
  SetupRecord setup;
};

// A keeper is just starting or just ending, so the caller should look again in a moment.
struct Transitioning {};

// The files for a manual run are ready.
struct AwaitingPerson {};

// An AttemptStatus is what an attempt's folder shows.
using AttemptStatus = std::variant<Running, SettingUp, Transitioning, AwaitingPerson, Evidence>;

}  // namespace troupe
