#include "drivers/workspace/view.hpp"

#include <ranges>

#include <sys/stat.h>

#include "drivers/workspace/tree.hpp"

namespace troupe::layers {

View::View(const fs::path& root) : root_(real_path(root)) {}

Version View::at(const std::string& path) const {
  const auto parent = parent_of(path);
  const bool reachable =
      path.empty() || opened_.contains(parent) || at(parent).kind == Kind::folder;
  return reachable ? stat_entry(root_ / path) : Version{};
}

Paths View::names(const std::string& folder) const {
  return at(folder).kind == Kind::folder ? names_in(root_ / folder).value_or(Paths{}) : Paths{};
}

Result<Done> View::open(const std::string& folder) {
  if (opened_.contains(folder)) {
    return Done{};
  }
  const auto shown = at(folder);
  const bool is_new = shown.kind != Kind::folder;
  Result<Done> outcome = Done{};
  if (is_new) {
    outcome = vacate(folder).and_then(troupe::make_folder);
  } else if (!folder.empty()) {
    outcome = open(parent_of(folder));
  }
  return outcome.map([&](Done) {
    ::chmod((root_ / folder).c_str(), S_IRWXU);
    opened_[folder] = is_new ? Version{.mode = 0755} : shown;
    return Done{};
  });
}

Result<fs::path> View::vacate(const std::string& path) {
  return open(parent_of(path))
      .and_then([&](Done) {
        opened_.erase(path);
        erase_below(opened_, path);
        return remove_entry(root_ / path);
      })
      .map([&](Done) { return root_ / path; });
}

Result<Done> View::remove(const std::string& path) {
  return at(path).kind == Kind::absent ? Done{}
                                       : vacate(path).map([](const auto&) { return Done{}; });
}

Result<Done> View::make_folder(const std::string& path, std::uint32_t mode) {
  return open(path).map([&](Done) {
    opened_.at(path).mode = mode;
    return Done{};
  });
}

Result<Done> View::close() {
  for (const auto& [path, version] : std::views::reverse(opened_)) {
    const auto folder = root_ / path;
    if ((version.mtime != 0 && !set_mtime(folder, version.mtime)) ||
        ::chmod(folder.c_str(), version.mode) != 0) {
      return system_failure("write " + folder.string());
    }
  }
  opened_.clear();
  return Done{};
}

}  // namespace troupe::layers
