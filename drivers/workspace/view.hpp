#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// Whether an overlay shows nothing from below in this folder of its upper layer.
bool is_opaque(const fs::path& folder);

// Edits what a job will see, before it starts and through no link: the copy, or the upper layer of
// an overlay that is not mounted yet.
class View {
 public:
  View(const LayerFolder& layer, const Origin& origin);

  [[nodiscard]] Version at(const std::string& path) const;
  [[nodiscard]] Paths names(const std::string& folder) const;
  // Where the entry that is shown there really is.
  [[nodiscard]] fs::path source(const std::string& path) const;

  // With all that is in it.
  Result<Done> remove(const std::string& path);

  // These two make the folders above, in the place of whatever else is there.
  Result<Done> make_folder(const std::string& path, std::uint32_t mode);
  // Returns where to create the entry that is to be shown at `path`.
  Result<fs::path> vacate(const std::string& path);

  // Gives the folders their modes and times back.
  Result<Done> close();

 private:
  [[nodiscard]] Version below(const std::string& path) const;
  Result<Done> open(const std::string& folder);
  Result<Done> mask(const std::string& path);

  fs::path root_;
  std::optional<fs::path> lower_;
  std::map<std::string, Version> opened_;  // Writable for now, whatever their modes.
};

}  // namespace troupe::layers
