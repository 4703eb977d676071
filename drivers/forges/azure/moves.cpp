#include "drivers/forges/azure/moves.hpp"

#include <fmt/core.h>

#include "drivers/forges/azure/work_items.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::azure {
namespace {

std::string key_of_repository(const Project& project) {
  return reading::lower_case(project.repository_url());
}

}  // namespace

ForgeResult<Project> RepositoryIds::locate(const Project& project) {
  const auto note_id = [&](const Project& named) {
    return named.main.get(named.git_path() + "?api-version=7.1", [&](const Field& repository) {
      const std::scoped_lock lock(mutex_);
      ids_[key_of_repository(project)] = repository["id"].text_or_empty();
      return named;
    });
  };
  return here_or_moved(project, note_id, [&](const Project& old) { return after_rename(old); });
}

ForgeResult<Project> RepositoryIds::after_rename(const Project& project) {
  auto renamed = project;
  {
    const std::scoped_lock lock(mutex_);
    const auto known = ids_.find(key_of_repository(project));
    renamed.repository = known == ids_.end() ? "" : known->second;
  }
  const auto read = [&](const Field& repository) {
    renamed.repository = repository["name"].text();
    return key_of_repository(renamed) != key_of_repository(project);
  };
  return (renamed.repository.empty()
              ? false
              : project.main.get(renamed.git_path() + "?api-version=7.1", read))
      .and_then([&](bool is_renamed) -> ForgeResult<Project> {
        if (!is_renamed) {
          return forge_error(ForgeError::Kind::absent, "the repository has no other name");
        }
        return renamed;
      });
}

// Any text can name any number, so a work item that never was in the project is not followed.
ForgeResult<Project> after_move(const Project& project, const Subject& work_item) {
  auto moved = project;
  moved.id.clear();
  bool was_here = false;
  const auto follow = [&](const Field& change) {
    if (const auto owner = change["fields"]["System.TeamProject"]["newValue"]) {
      moved.name = owner.text();
      was_here = was_here || reading::lower_case(moved.name) == reading::lower_case(project.name);
    }
  };
  return each_change(project.main, fmt::format("/_apis/wit/workItems/{}", work_item.number), follow)
      .and_then([&](Done) -> ForgeResult<Project> {
        if (!was_here || reading::lower_case(moved.name) == reading::lower_case(project.name)) {
          return forge_error(ForgeError::Kind::absent, "the work item has not moved");
        }
        return moved;
      });
}

}  // namespace troupe::forges::azure
