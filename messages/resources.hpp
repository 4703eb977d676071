#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "messages/names.hpp"

namespace troupe {

enum class Resource : std::uint8_t { memory, disk, processes };

constexpr auto names(Resource /*tag*/) {
  using enum Resource;
  return name_table<Resource>({{memory, "memory"}, {disk, "disk"}, {processes, "processes"}});
}

// ResourceLimits are a run's caps. Memory and disk are in bytes, and without a cap only the machine
// limits them.
struct ResourceLimits {
  std::optional<std::int64_t> memory;
  std::optional<std::int64_t> disk;
  std::int64_t processes = 4096;

  friend bool operator==(const ResourceLimits&, const ResourceLimits&) = default;
};

// An Overuse is what a job was using when it was ended for using too much.
struct Overuse {
  Resource resource = Resource::memory;
  std::int64_t used = 0;
  std::optional<std::int64_t> limit;  // Without a limit, the machine was about to run out.
};

// Formats a number of bytes for people, such as 512 B, 1.5 MiB or 40 GiB.
std::string format_size(std::int64_t bytes);

}  // namespace troupe
