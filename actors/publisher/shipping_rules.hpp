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
  bool must_be_new = false;  // If the branch exists, it holds other work and is left alone.
};

// Returns the branch that the work began on, or else that of its issue, its rule or its run.
// Returns nothing if the work may not go there.
std::optional<Destination> usual_destination(const Publication& publication,
                                             const StartingPoint& start);

// Returns the place for a draft, and for work whose usual branch has moved, is gone or is taken.
Destination own_destination(const Publication& publication, const StartingPoint& start);

// Returns where the status comment goes, if there is to be one. A run without a subject comments
// only on a pull request that it has added to, whose body describes an earlier run.
std::optional<Subject> comment_place(const Publication& publication);

// Returns the pull request that the changes have been pushed to.
std::optional<Subject> pull_with_changes(const Publication& publication, const Shipment& shipment);

// Tells whether work that was to be published is in no pull request that anyone could merge.
bool is_undelivered(const Publication& publication, const Shipment& shipment);

}  // namespace troupe
