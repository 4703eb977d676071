#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/workspace/paths.hpp"
#include "messages/failure.hpp"
#include "messages/time.hpp"

namespace troupe::layers {

// A side without a value does not exist.
struct TextPair {
  std::optional<std::string_view> from;
  std::optional<std::string_view> to;
};

// Returns what the diff program prints for each pair. One git compares all of them. The program
// sees only numbered files, so no name, attribute or config of the job's reaches it.
Result<std::vector<std::string>> compare_pairs(const std::optional<fs::path>& git,
                                               const std::vector<TextPair>& pairs,
                                               Duration timeout);

}  // namespace troupe::layers
