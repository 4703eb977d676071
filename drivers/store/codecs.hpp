#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "messages/changes.hpp"
#include "messages/run_spec.hpp"

// Stored values with many parts: JSON, keyed by the members' names. A missing key reads as the
// member's default, so members can be added, but never renamed.
namespace troupe {

std::string encode_spec(const RunSpec& spec);
std::optional<RunSpec> decode_spec(std::string_view text);

std::string encode_changes(const Changes& changes);
std::optional<Changes> decode_changes(std::string_view text);

}  // namespace troupe
