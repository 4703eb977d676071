#pragma once

#include <cstdlib>
#include <utility>

#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"

namespace troupe::layers {

// Calls `use` with a private folder among the temporary files, and removes that afterwards. Whoever
// only reads a layer writes here, since the layer may be settled or removed meanwhile.
template <class Use>
auto with_scratch_folder(const Use& use) -> decltype(use(std::filesystem::path())) {
  const auto chosen = env_value("TMPDIR").value_or("");
  const auto parent = chosen.starts_with('/') ? chosen : "/tmp";
  auto folder = parent + "/troupe-diff-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) {
    return system_failure("create a folder in " + parent);
  }
  auto outcome = use(std::filesystem::path(folder));
  static_cast<void>(remove_tree(folder));
  return outcome;
}

}  // namespace troupe::layers
