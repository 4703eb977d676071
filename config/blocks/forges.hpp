#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "config/config.hpp"
#include "config/document/value.hpp"

// The rest of a config refers to its forges through these functions.
namespace troupe::reading {

// Says what to write in place of a name that no forge has.
std::string advice_for_unknown_forge(std::string_view typed, const Config& config);

// Reads `defaults.kind`. Gives nothing for `local`.
std::optional<ForgeName> read_default_forge(const Value& kind, const Config& config);

// Reads `run.kind`. Where that is left out, the forge is `fallback`, or else the config's only one.
// A name that is returned is among `config.forges`. Otherwise a problem has been reported.
std::optional<ForgeName> read_forge_kind(Fields& run, const Config& config,
                                         const std::optional<ForgeName>& fallback);

// Reports each forge that lacks `secret` although a rule waits for its events.
void require_event_sources(const Value& block, const Config& config);

}  // namespace troupe::reading
