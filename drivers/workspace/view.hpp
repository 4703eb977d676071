#pragma once

#include "drivers/workspace/records.hpp"

namespace troupe::layers {

// A View edits what a job will see, before the job starts. It follows no link.
class View {
 public:
  explicit View(const fs::path& root);

  [[nodiscard]] Version at(const std::string& path) const;
  [[nodiscard]] Paths names(const std::string& folder) const;

  // Removes an entry and all that is in it.
  Result<Done> remove(const std::string& path);

  // This function and `vacate` create the parent folders, replacing whatever else is there.
  Result<Done> make_folder(const std::string& path, std::uint32_t mode);
  // Returns where to create the entry that is to be shown at `path`.
  Result<fs::path> vacate(const std::string& path);

  // Restores the modes and times of the folders that were opened.
  Result<Done> close();

 private:
  Result<Done> open(const std::string& folder);

  fs::path root_;
  // These folders are writable until `close`, whatever their own modes.
  std::map<std::string, Version> opened_;
};

}  // namespace troupe::layers
