#pragma once

#include "drivers/posix/fd.hpp"
#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// One side of a change.
struct Side {
  Version version;
  fs::path contents;
};

// A name in the user's folder, reached through no link. What returns false has set errno.
class Place {
 public:
  explicit Place(const fs::path& path);

  // Whether the folder that it is in is there.
  [[nodiscard]] bool reachable() const { return static_cast<bool>(parent_); }
  // Whether it is out of reach for another reason than that a folder above it is missing.
  [[nodiscard]] bool blocked() const { return blocked_; }

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] bool holds(const Side& side) const;

  [[nodiscard]] bool create(const Side& side) const;
  [[nodiscard]] bool remove() const;  // True if nothing is there.
  [[nodiscard]] bool move_to(const Place& other) const;
  [[nodiscard]] bool sync_folder() const;

 private:
  [[nodiscard]] bool create_file(const Side& side) const;

  Fd parent_;
  bool blocked_;
  std::string name_;
};

}  // namespace troupe::layers
