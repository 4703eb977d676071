#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "messages/names.hpp"

namespace troupe {

// An ExecPolicy holds the `exec` block.
struct ExecPolicy {
  enum class Otherwise : std::uint8_t { ask, allow, deny };
  using Prefix = std::vector<std::string>;  // A prefix is never empty.

  std::vector<Prefix> deny;
  std::vector<Prefix> allow;
  Otherwise otherwise = Otherwise::ask;
};

constexpr auto names(ExecPolicy::Otherwise /*tag*/) {
  using enum ExecPolicy::Otherwise;
  return name_table<ExecPolicy::Otherwise>({{ask, "ask"}, {allow, "allow"}, {deny, "deny"}});
}

}  // namespace troupe
