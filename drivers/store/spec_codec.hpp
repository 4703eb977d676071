#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "messages/run_spec.hpp"

// The stored form of a RunSpec: JSON, keyed by the members' names. A missing key reads as the
// member's default, so members can be added, but never renamed.
namespace troupe {

std::string encode_spec(const RunSpec& spec);
std::optional<RunSpec> decode_spec(std::string_view text);

}  // namespace troupe
