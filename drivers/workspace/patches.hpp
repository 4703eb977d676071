#pragma once

#include <functional>
#include <span>

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// Contents holds a file's bytes or a link's target. A side without a value could not be read.
struct Contents {
  std::optional<std::string> before;
  std::optional<std::string> after;
  std::string refusal;  // If this is set, the patch is only a comment with these words.
};

using ChangeEntry = ChangeSet::value_type;
using ReadContents = std::function<Result<Contents>(const ChangeEntry&)>;

// Reads the contents that a layer has archived.
Result<Contents> archived_contents(const LayerFolder& layer, const Change& change);

// Returns the patches of the first of these changes: of as many as take little memory together, and
// at least of one.
Result<std::vector<std::string>> next_patches(const std::optional<fs::path>& git,
                                              std::span<const ChangeEntry* const> changes,
                                              const ReadContents& read, Duration timeout);

// Quotes each line, so that `git apply` passes over it.
std::string as_comments(std::string_view text);

}  // namespace troupe::layers
