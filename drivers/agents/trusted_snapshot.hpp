#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "config/flow.hpp"
#include "messages/failure.hpp"

namespace troupe {

// Holds the flows and the ledger as they were before a family's root run started. So no job can
// grant itself a flow, or tell its reviewer what has been decided.
struct TrustedSnapshot {
  std::map<std::string, Flow> open_flows;
  std::map<std::string, std::string> flow_problems;
  std::string decisions;
  std::optional<std::string> decisions_problem;  // Why the ledger could not be read.
};

TrustedSnapshot take_snapshot(const std::optional<std::filesystem::path>& folder,
                              const std::optional<std::filesystem::path>& skills_dir);

Result<Done> store_snapshot(const std::filesystem::path& file, const TrustedSnapshot& snapshot);

// Returns nothing if the snapshot was never stored.
Result<std::optional<TrustedSnapshot>> load_snapshot(const std::filesystem::path& file);

}  // namespace troupe
