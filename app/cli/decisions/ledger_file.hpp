#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/decisions.hpp"
#include "messages/failure.hpp"

// These functions read and extend DECISIONS.md in a user's folder.
namespace troupe::cli {

// A folder without the file has no decisions.
Result<std::vector<Decision>> read_ledger(const std::filesystem::path& folder);

// Returns the ledger as it is afterwards. Readers see the old file or the new one, and of two
// writers neither loses its entry.
Result<std::vector<Decision>> add_to_ledger(const std::filesystem::path& folder,
                                            const Decision& decision);

}  // namespace troupe::cli
