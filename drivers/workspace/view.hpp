#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// Edits what a job will see, before it starts and through no link.
class View {
 public:
  explicit View(const fs::path& root);

  [[nodiscard]] Version at(const std::string& path) const;
  [[nodiscard]] Paths names(const std::string& folder) const;

  // With all that is in it.
  Result<Done> remove(const std::string& path);

  // These two make the folders above, in the place of whatever else is there.
  Result<Done> make_folder(const std::string& path, std::uint32_t mode);
  // Returns where to create the entry that is to be shown at `path`.
  Result<fs::path> vacate(const std::string& path);

  // Gives the folders their modes and times back.
  Result<Done> close();

 private:
  Result<Done> open(const std::string& folder);

  fs::path root_;
  std::map<std::string, Version> opened_;  // Writable for now, whatever their modes.
};

}  // namespace troupe::layers
