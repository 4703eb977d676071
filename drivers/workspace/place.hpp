#pragma once

#include "drivers/posix/fd.hpp"
#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// A Side is the state of a path before or after a change.
struct Side {
  Version version;
  fs::path contents;
};

// A Place is an entry of the user's folder that is reached without following any link. An operation
// that returns false has set errno.
class Place {
 public:
  explicit Place(const fs::path& path);

  // Whether the parent folder could be opened.
  [[nodiscard]] bool reachable() const { return static_cast<bool>(parent_); }
  // Whether the parent folder is unreachable for another reason than that it is missing.
  [[nodiscard]] bool blocked() const { return blocked_; }

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] bool holds(const Side& side) const;

  [[nodiscard]] bool create(const Side& side) const;
  [[nodiscard]] bool remove() const;  // Removing a missing entry succeeds.
  [[nodiscard]] bool move_to(const Place& other) const;
  [[nodiscard]] bool sync_folder() const;

 private:
  [[nodiscard]] bool create_file(const Side& side) const;

  Fd parent_;
  bool blocked_;
  std::string name_;
};

}  // namespace troupe::layers
