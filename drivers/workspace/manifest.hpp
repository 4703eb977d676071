#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// A Manifest lists every entry of a copy, as Troupe made it. Each run reads and writes one, so the
// format is binary.
struct Manifest {
  // This is a digest of the boot id and the node's secrets. If it differs, the entries are not
  // trusted.
  std::string conditions;
  std::int64_t begun_at = 0;  // Troupe began to scan the folder at this time, in nanoseconds.
  Entries entries;
};

// Writes the manifest atomically and durably.
Result<Done> write_manifest(const fs::path& file, const std::string& conditions,
                            std::int64_t begun_at, const Entries& entries);

// Returns nothing if there is no such file.
Result<std::optional<Manifest>> read_manifest(const fs::path& file);

}  // namespace troupe::layers
