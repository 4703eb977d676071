#include <algorithm>

#include <mntent.h>
#include <sys/stat.h>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/findings.hpp"
#include "drivers/workspace/git.hpp"
#include "drivers/workspace/git_view.hpp"
#include "drivers/workspace/guards.hpp"
#include "drivers/workspace/inheritance.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe {
namespace layers {
namespace {

// An overlay would not show what is mounted there.
bool has_mounts_below(const fs::path& folder) {
  FILE* const table = ::setmntent("/proc/self/mounts", "re");
  if (table == nullptr) {
    return true;
  }
  bool found = false;
  mntent mount{};
  std::string line(1 << 16, '\0');
  while (!found && ::getmntent_r(table, &mount, line.data(), 1 << 16) != nullptr) {
    found = path_from(folder, mount.mnt_dir).has_value();
  }
  ::endmntent(table);
  return found;
}

bool needs_copy(const Survey& survey) {
  const auto& request = survey.origin.request;
  const auto is_foreign = [](const fs::path& path) {
    const auto folder = look_at(path);
    return folder.uid != ::geteuid() || folder.gid != ::getegid();
  };
  return !request.overlays || survey.foreign || is_foreign(request.folder) ||
         std::ranges::any_of(survey.origin.repositories, is_foreign, &Repository::common_dir) ||
         has_mounts_below(request.folder);
}

Result<SandboxMount> create_copy(Origin& origin, const LayerFolder& layer) {
  const auto& folder = origin.request.folder;
  auto skip = origin.request.hidden;
  skip.insert(layer.root);
  for (const auto& repository : origin.repositories) {
    skip.insert({repository.git_dir, repository.common_dir});
  }
  return copy_tree(folder, layer.view(), skip).map([&](Done) {
    for (auto& [path, entry] : origin.entries) {
      entry.copy = look_at(layer.view() / path);
      if (entry.copy.kind == Kind::absent) {
        origin.unseen.insert(path);  // It could not be read, and must not look deleted.
      }
    }
    return SandboxMount{SandboxMount::Kind::writable, folder, layer.view()};
  });
}

Result<SandboxMount> create_overlay(const fs::path& folder, const LayerFolder& layer) {
  return make_folder(layer.view())
      .and_then([&](Done) { return make_folder(layer.work()); })
      .map([&](Done) {
        ::chmod(layer.view().c_str(), look_at(folder).mode);  // The job sees this as the folder's.
        return SandboxMount{SandboxMount::Kind::overlay, folder, folder, layer.view(),
                            layer.work()};
      });
}

Result<Done> note_known_commits(Origin& origin) {
  if (!origin.main) {
    return Done{};
  }
  return output_of(git_command(*origin.request.git, *origin.main, {"show-ref", "--head", "--hash"}))
      .map([&](const std::string& output) {
        for (const auto& id : split(output, '\n')) {
          origin.known_commits += '^' + id + '\n';
        }
        return Done{};
      });
}

// Without findings if there is no base.
Result<EndedLayer> open_base(const LayerRequest& request) {
  if (!request.base) {
    return EndedLayer{};
  }
  if (real_path(*request.base) == real_path(request.layer)) {
    return fail(Fault::invalid, "a layer cannot be its own base");
  }
  auto base = open_ended_layer({real_path(*request.base)});
  if (base && (!base->findings || base->findings->request.folder != request.folder)) {
    return fail(Fault::not_found, "the changes that the run before made to " +
                                      request.folder.string() + " are not in " +
                                      request.base->string());
  }
  return base;
}

Result<std::vector<SandboxMount>> create_views(Survey survey, const std::optional<Findings>& base) {
  auto& origin = survey.origin;
  const LayerFolder layer{origin.request.layer};
  origin.copied = needs_copy(survey);
  if (base && origin.request.purpose == Purpose::review) {
    guard_reviewer(survey, *base);
  }
  guard_paths(survey);
  auto mounts = create_git_view(survey);
  if (!mounts) {
    return mounts;
  }
  origin.git_mounts = *mounts;
  return note_known_commits(origin)
      .and_then([&](Done) {
        return origin.copied ? create_copy(origin, layer)
                             : create_overlay(origin.request.folder, layer);
      })
      .and_then([&](const SandboxMount& mount) {
        mounts->insert(mounts->begin(), mount);
        return base ? inherit({*origin.request.base}, *base, origin) : Done{};
      })
      .and_then([&](Done) {
        return store(layer.origin(), origin);  // Last: a layer without it is half made.
      })
      .and_then([&](Done) { return mounts; });
}

}  // namespace
}  // namespace layers

Result<std::vector<SandboxMount>> create_layer(const LayerRequest& request) {
  using namespace layers;
  const LayerFolder layer{request.layer};
  const auto base = open_base(request);
  if (!base) {
    return failure_of(base);
  }
  ::unlink(layer.origin().c_str());  // So that a layer that is half removed is half made.
  return remove_tree(layer.root)
      .and_then([&](Done) { return make_folders(layer.live()); })
      .and_then([&](Done) { return survey_folder(request); })
      .and_then([&](Survey survey) { return create_views(std::move(survey), base->findings); });
}

}  // namespace troupe
