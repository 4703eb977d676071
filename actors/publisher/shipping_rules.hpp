#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "actors/checkout/forge_checkout.hpp"
#include "messages/publication.hpp"

// Where an ended family's changes go.
namespace troupe {

enum class Shipping : std::uint8_t { keep, draft, finished };

Shipping shipping_of(const Publication& publication);

struct Destination {
  std::string branch;
  std::optional<std::string> pull_into;  // The base of the pull request that the branch is to have.
  bool is_issue_branch = false;          // Later runs on the issue build on it.
  bool is_own = false;                   // No other run uses this name.
};

// The branch that the work began on, or an issue's own. None if the work may not go there.
std::optional<Destination> usual_destination(const Publication& publication,
                                             const StartingPoint& start);

// For a draft, and for work whose usual branch has moved or is gone.
Destination own_destination(const Publication& publication, const StartingPoint& start);

}  // namespace troupe
