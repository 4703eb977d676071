#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "config/flow.hpp"
#include "messages/failure.hpp"

namespace troupe {

// What a family goes by, as it was before its root run started. So no job can grant itself a flow,
// or tell its reviewer what has been decided.
struct Heritage {
  std::map<std::string, Flow> open_flows;
  std::map<std::string, std::string> flow_problems;
  std::string decisions;
  std::optional<std::string> decisions_problem;  // Why the ledger could not be read.
};

Heritage survey_heritage(const std::optional<std::filesystem::path>& folder,
                         const std::optional<std::filesystem::path>& skills_dir);

Result<Done> store_heritage(const std::filesystem::path& file, const Heritage& heritage);

// None if it was never stored.
Result<std::optional<Heritage>> load_heritage(const std::filesystem::path& file);

}  // namespace troupe
