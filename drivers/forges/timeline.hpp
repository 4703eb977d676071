#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/forge.hpp"

// A poll reads these from a forge. Every time is by the forge's clock.
namespace troupe::forges {

// A poll reads at most this many of a repository's latest updates.
constexpr std::size_t max_updates = 9000;

// An Update says that an issue or a pull request has changed.
struct Update {
  Subject subject;  // The repository is named as the forge's webhooks would name it now.
  Instant at;
  // An item is read again when this or `at` differs, so it should hold whatever else in the list
  // shows a change, such as the number of comments.
  std::string version;
  std::optional<Item> item;  // The driver may keep it here for `timeline`.
};

struct TimelineEntry {
  enum class Kind : std::uint8_t {
    other,   // This matters only where the forge does not tell edits.
    opened,  // `name` is a pull request's first head, or empty.
    labelled,
    unlabelled,
    assigned,
    unassigned,
    closed,  // This includes a merge.
    reopened,
    made_ready,
    pushed,  // The opening is no push.
    edited,  // The title or the text has changed.
    commented,
    reviewed,
  };

  Kind kind = Kind::other;
  std::string id;               // No other entry of the item has this id, and it never changes.
  Instant at;                   // No edit of a comment moves it, and no author can choose it.
  std::optional<Person> actor;  // This is never a guess.
  std::string name;             // This is the label, the assignee's login or the new head.
  // These two have the ids that a webhook's event has after `complete`. A remark that is part of a
  // review with an id has no entry of its own.
  std::optional<Comment> comment;
  std::optional<Review> review;
};

struct Timeline {
  Item item;                           // This was read before the entries.
  std::vector<TimelineEntry> entries;  // Those of one second are in the order of their deeds.
  bool tells_edits = true;
};

}  // namespace troupe::forges
