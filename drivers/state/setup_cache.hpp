#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "drivers/posix/fd.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "messages/failure.hpp"
#include "messages/time.hpp"

namespace troupe {

// A SetupSlot holds the set-up layers of one key. It has more than one only while a job still uses
// a layer that has expired. All but `at` and `is_in_use` need its lock.
class SetupSlot {
 public:
  using Path = std::filesystem::path;

  explicit SetupSlot(Path root) : root_(std::move(root)) {}

  // `project` and `key` are digests. The first names the repository or folder.
  static SetupSlot at(const Path& state, const std::string& project, const std::string& key);

  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] Result<Fd> lock() const;

  // This link leads to the folder of the latest build, so that other runs can wait for it.
  [[nodiscard]] Path builder() const { return root_ / "builder"; }

  // A layer is named after the time at which its build began.
  [[nodiscard]] Path layer(Instant begun_at) const;
  [[nodiscard]] std::optional<Path> newest_layer(Instant not_before) const;

  // Keeps the layer from being removed for as long as the attempt's folder is locked.
  [[nodiscard]] Result<Done> pin(const Path& layer, const AttemptFolder& attempt) const;
  [[nodiscard]] bool is_in_use() const;

  // Removes the older layers that no job uses, and all but the project's latest few slots.
  void prune() const;

 private:
  Path root_;
};

}  // namespace troupe
