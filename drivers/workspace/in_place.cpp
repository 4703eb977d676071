// This file serves jobs that have no layer: those without a sandbox, and those in a scratch
// workspace.

#include <fmt/format.h>
#include <sys/stat.h>

#include "drivers/workspace/archive.hpp"
#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/diff.hpp"
#include "drivers/workspace/differences.hpp"
#include "drivers/workspace/guards.hpp"
#include "drivers/workspace/ignored_changes.hpp"
#include "drivers/workspace/survey.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe {
namespace layers {
namespace {

Result<Origin> origin_of(const fs::path& folder, const std::optional<fs::path>& baseline) {
  if (!baseline) {
    return Origin{.request = {.folder = folder}, .in_place = true};
  }
  return load_origin(LayerFolder{*baseline}.baseline())
      .and_then([&](std::optional<Origin> origin) -> Result<Origin> {
        if (!origin || origin->request.folder != folder) {
          return fail(Fault::not_found, fmt::format("{} holds no earlier state of {}",
                                                    baseline->string(), folder.string()));
        }
        return std::move(*origin);
      });
}

Result<Done> write_differences(const LayerFolder& baseline, const LayerFolder& scratch,
                               const Origin& origin, const std::optional<fs::path>& git, int fd) {
  auto found = find_differences(origin);
  if (!found) {
    return failure_of(found);
  }
  for (const auto& remark : found->remarks) {
    if (!write_all(fd, "# " + remark + '\n')) {
      return system_failure("write the diff");
    }
  }
  auto& changes = found->changes;
  return ignored_changes(origin, changes, scratch.scratch())
      .and_then([&](const Paths& ignored) {
        std::erase_if(changes, [&](const auto& entry) { return ignored.contains(entry.first); });
        return archive_for_a_diff(baseline, scratch, origin, changes);
      })
      .and_then([&](Done) {
        return write_changes(scratch, {.request = {.git = git}, .changes = std::move(changes)}, fd);
      });
}

bool is_passed_on(const std::string& path, Kind kind, Purpose purpose) {
  const auto name = leaf_of(path);
  if (path.size() > max_path ||
      (kind == Kind::folder ? lies_in_protected(path, {}) : is_protected(path, {}))) {
    return false;
  }
  if (purpose == Purpose::review) {
    return !is_instruction(path) && !is_git_name(name);
  }
  return !is_git_name(leaf_of(parent_of(path))) || (name != "hooks" && !name.starts_with("config"));
}

// Collects the entries that are not passed on, and makes the others readable.
void find_held_back(const fs::path& root, const std::string& folder, Purpose purpose,
                    std::set<fs::path>& held_back) {
  for (const auto& name : names_in(root / folder).value_or(Paths{})) {
    const auto path = child_of(folder, name);
    const auto found = stat_entry(root / path);
    if (!is_passed_on(path, found.kind, purpose)) {
      held_back.insert(root / path);
      continue;
    }
    make_readable(root / path, found);
    if (found.kind == Kind::folder) {
      find_held_back(root, path, purpose, held_back);
    }
  }
}

}  // namespace
}  // namespace layers

Result<Done> note_baseline(const LayerRequest& request) {
  using namespace layers;
  const LayerFolder layer{request.layer};
  if (stat_entry(layer.baseline()).kind != Kind::absent) {
    return Done{};  // The first baseline stays, since a job may have changed the folder since then.
  }
  return remove_tree(layer.root)
      .and_then([&](Done) { return make_folders(layer.live()); })
      .and_then([&](Done) { return survey_in_place(request); })
      .and_then([&](Survey survey) {
        guard_paths(survey);
        return write_manifest(layer.entries(), "", 0, survey.origin.entries).and_then([&](Done) {
          return store_origin(layer.baseline(), std::move(survey.origin));
        });
      });
}

Result<Done> write_diff_in_place(const std::filesystem::path& folder,
                                 const std::optional<std::filesystem::path>& baseline,
                                 const std::filesystem::path& scratch,
                                 const std::optional<std::filesystem::path>& git, int fd) {
  using namespace layers;
  auto origin = origin_of(real_path(folder), baseline);
  if (!origin) {
    return failure_of(origin);
  }
  const LayerFolder sides{real_path(scratch)};
  if (const auto inner = path_from(origin->request.folder, sides.root)) {
    origin->unseen.insert(*inner);
  }
  auto written = remove_tree(sides.root)
                     .and_then([&](Done) { return make_folders(sides.contents()); })
                     .and_then([&](Done) {
                       return write_differences({real_path(baseline.value_or(scratch))}, sides,
                                                *origin, git, fd);
                     });
  static_cast<void>(remove_tree(sides.root));
  return written;
}

Result<Done> inherit_workspace(const std::filesystem::path& from, const std::filesystem::path& to,
                               Purpose purpose) {
  using namespace layers;
  const auto found = stat_entry(from);
  if (found.kind != Kind::folder) {
    return fail(Fault::not_found, "the workspace " + from.string() + " is gone");
  }
  const auto root = real_path(from);
  if (is_within(root, real_path(to)) || is_within(real_path(to), root)) {
    return fail(Fault::invalid, "a workspace cannot be inherited from itself");
  }
  make_readable(root, found);
  std::set<fs::path> held_back;
  find_held_back(root, "", purpose, held_back);
  ::chmod(to.c_str(), S_IRWXU);
  return remove_tree(to)
      .and_then([&](Done) { return make_folders(fs::absolute(to)); })
      .and_then([&](Done) { return copy_tree(root, to, held_back); });
}

}  // namespace troupe
