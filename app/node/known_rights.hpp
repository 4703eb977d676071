#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/access.hpp"

// These rules say for how long the forge's word on a person's rights is believed.
namespace troupe {

enum class RightsFor : std::uint8_t { reading, acting };

struct Right {
  std::optional<bool> may_write;  // This is empty if the forge has failed to say.
  Instant asked_at;
  std::optional<Instant> reused_at;  // The repository's name was another's until then.
};

using KnownRights = std::map<std::string, Right>;  // The keys are folded names.

struct CheckedScope {
  RepositoryScope scope;
  Instant checked_until;
};

bool writes_anywhere(const KnownRights& rights);

// Lists those of the repositories that the forge has to be asked about.
std::vector<std::string> due_for_asking(const KnownRights& rights,
                                        const std::vector<std::string>& repositories,
                                        RightsFor purpose, Instant now);

// Fails if the scope is empty only because the forge has not answered.
Result<CheckedScope> scope_among(const KnownRights& rights, const ForgeName& forge,
                                 const std::vector<std::string>& repositories);

}  // namespace troupe
