#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/ids.hpp"
#include "messages/names.hpp"
#include "messages/time.hpp"

// What a node tells about its actors. The node's clients use these too, so they need no CAF.
namespace troupe {

enum class ActorState : std::uint8_t { running, restarting, unresponsive };

constexpr auto names(ActorState /*tag*/) {
  using enum ActorState;
  return name_table<ActorState>(
      {{running, "running"}, {restarting, "restarting"}, {unresponsive, "unresponsive"}});
}

// A message that an actor has handled, without anything that it says.
struct TraceEntry {
  Instant at;
  std::string type;
  std::optional<std::uint64_t> id;  // Of a request, and of the reply to it.
  std::optional<RunId> run;
};

struct TracePage {
  std::uint64_t next = 0;
  bool began = false;  // Tracing was off until now.
  std::uint64_t dropped = 0;
  std::vector<TraceEntry> entries;
};

}  // namespace troupe
