// Records are CBOR, since a file's name need not be UTF-8.

#include "drivers/workspace/records.hpp"

#include <algorithm>
#include <cerrno>
#include <tuple>

#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/manifest.hpp"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SandboxMount, kind, target, source, upper, work)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SecretRef, source, name, arguments, cwd)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LayerRequest, folder, layer, cache, target, branch,
                                                bubblewrap, git, overlays, hidden, hidden_elsewhere,
                                                job_secrets, protected_paths, allow_changes, setup,
                                                applied_record, purpose)

namespace layers {

// These two types are stored as arrays, without member names. Only storage format 1 has an Original
// here.
auto members(std::convertible_to<Version> auto& v) {
  return std::tie(v.kind, v.mode, v.uid, v.gid, v.size, v.mtime, v.ctime, v.inode);
}

auto members(std::convertible_to<Original> auto& o) {
  return std::tie(o.version, o.copy, o.tracked, o.blob, o.offset);
}

template <class T>
concept Compact = std::same_as<T, Version> || std::same_as<T, Original>;

void to_json(Json& out, const Compact auto& value) {
  std::apply([&](const auto&... member) { (out.emplace_back(member), ...); }, members(value));
}

void from_json(const Json& in, Compact auto& value) {
  std::size_t next = 0;
  std::apply([&](auto&... member) { (in.at(next++).get_to(member), ...); }, members(value));
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Repository, top, git_dir, common_dir, head, branch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Change, before, after, id, withheld, overlaps,
                                                added, moved_from, is_secret)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(GitState, head, branch, merge_head, rebasing,
                                                unmerged, branches, stashes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(BaseLayerChanges, shown, carried, commit,
                                                other_branches, git, by_products, remark)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Origin, request, copied, in_place, entries, unseen,
                                                hidden, mounted, guarded, repositories, main,
                                                known_commits, git_mounts, legacy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Findings, request, repository, changes, commit,
                                                other_branches, git, guarded, hidden, nested,
                                                now_ignored, keeps_git, marks_secrets,
                                                secret_in_commits, remark)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Progress, applied, underway, reported, moved)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(AppliedFile, before, layer, at, blob, gone_at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(AppliedChanges, folder, files)

const Original& Origin::at(const std::string& path) const {
  static const Original none;
  const auto found = entries.find(path);
  return found == entries.end() ? none : found->second;
}

const Repository* Origin::repository_of(const std::string& path) const {
  const Repository* found = nullptr;
  for (const auto& repository : repositories) {
    if (request.git && path_from(repository.top, request.folder / path)) {
      found = &repository;
    }
  }
  return found;
}

fs::path Origin::job_file(const std::string& path) const {
  const LayerFolder layer{request.layer};
  if (in_place) {
    return request.folder / path;
  }
  return covers(mounted, path) ? layer.upper(path) : layer.view() / path;
}

fs::path Origin::job_git_dir(const fs::path& git_dir) const {
  const auto mount = std::ranges::find(git_mounts, git_dir, &SandboxMount::target);
  return mount == git_mounts.end() ? git_dir : mount->source;
}

template <class Record>
Result<Done> store(const fs::path& file, const Record& record) {
  std::string bytes;
  Json::to_cbor(Json(record), bytes);
  return write_whole(file, [&](int fd) { return write_all(fd, bytes); }).and_then([&](Done) {
    return sync_path(file.parent_path());
  });
}

template <class Record>
Result<std::optional<Record>> load(const fs::path& file) {
  const auto bytes = read_regular_file(file, SIZE_MAX);
  if (!bytes && errno == ENOENT) {
    return std::nullopt;
  }
  if (!bytes) {
    return system_failure("read " + file.string());
  }
  try {
    return Json::from_cbor(*bytes).get<Record>();
  } catch (const Json::exception&) {
    return fail(Fault::internal, file.string() + " is damaged");
  }
}

Result<Done> store_origin(const fs::path& file, Origin origin) {
  origin.entries.clear();
  return store(file, origin);
}

Result<std::optional<Origin>> load_origin(const fs::path& file) {
  auto loaded = load<Origin>(file);
  if (!loaded || !*loaded) {
    return loaded;
  }
  auto& origin = **loaded;
  const LayerFolder layer{file.parent_path().parent_path()};
  origin.request.layer = layer.root;
  auto manifest = read_manifest(layer.entries());
  if (!manifest) {
    return failure_of(manifest);
  }
  if (*manifest) {
    origin.entries = std::move((*manifest)->entries);
  } else if (origin.main && !origin.known_commits.empty()) {
    // Storage format 1 has the entries in the origin, and HEAD as the first of the known commits.
    origin.main->head = origin.known_commits.substr(1, origin.known_commits.find('\n') - 1);
    std::ranges::find(origin.repositories, origin.main->top, &Repository::top)->head =
        origin.main->head;
  }
  return loaded;
}

template Result<Done> store(const fs::path&, const Findings&);
template Result<Done> store(const fs::path&, const Progress&);
template Result<Done> store(const fs::path&, const AppliedChanges&);
template Result<std::optional<AppliedChanges>> load(const fs::path&);
template Result<std::optional<Origin>> load(const fs::path&);
template Result<std::optional<Findings>> load(const fs::path&);
template Result<std::optional<Progress>> load(const fs::path&);

}  // namespace layers
}  // namespace troupe
