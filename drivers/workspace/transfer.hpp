#pragma once

#include "drivers/workspace/place.hpp"

namespace troupe::layers {

// A Transfer takes paths in the user's folder from one side of their changes to the other.
class Transfer {
 public:
  enum class Direction : std::uint8_t { apply, undo };

  struct Plan {
    Paths moves;      // These paths are still on the first side.
    Paths conflicts;  // These paths are on neither side.
    // For each conflicting folder that a file or link is to replace, this has one entry that stays
    // in it.
    Paths in_the_way;
  };

  // Space is the disk space that a transfer takes, in bytes.
  struct Space {
    std::int64_t needed = 0;        // The transfer needs this much at its peak.
    std::int64_t for_rollback = 0;  // A rollback needs at most this much.
  };

  Transfer(const LayerFolder& layer, const Findings& findings, const Paths& paths,
           Direction direction);

  [[nodiscard]] Plan plan() const;
  [[nodiscard]] Space space() const;

  // Continues from wherever an earlier call stopped. Returns the paths that someone else has
  // written, which it leaves alone.
  [[nodiscard]] Result<Paths> execute() const;

 private:
  struct Step {
    Side from;
    Side to;
  };

  [[nodiscard]] std::optional<std::string> first_staying(const std::string& folder,
                                                         const Paths& moves) const;
  [[nodiscard]] Place draft_for(const std::string& path) const;
  [[nodiscard]] bool clear(const std::string& path, const Step& step) const;
  [[nodiscard]] bool fill(const std::string& path, const Step& step) const;

  fs::path folder_;
  std::string draft_;  // Each entry is written under this name beside its place, and then renamed.
  std::map<std::string, Step> steps_;
};

}  // namespace troupe::layers
