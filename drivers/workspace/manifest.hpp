#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// Every entry of a copy, as Troupe made it. Each run reads and writes one, so it is binary.
struct Manifest {
  // A digest of the boot and of the node's secrets. Under another, the entries prove nothing.
  std::string conditions;
  std::int64_t begun_at = 0;  // When Troupe began to look at the folder, in nanoseconds.
  Entries entries;
};

// Atomic and durable.
Result<Done> write_manifest(const fs::path& file, const std::string& conditions,
                            std::int64_t begun_at, const Entries& entries);

// None if there is no such file.
Result<std::optional<Manifest>> read_manifest(const fs::path& file);

}  // namespace troupe::layers
