// Records are CBOR, since a file's name need not be UTF-8.

#include "drivers/workspace/records.hpp"

#include <cerrno>
#include <tuple>

#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/workspace/contents.hpp"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SandboxMount, kind, target, source, upper, work)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LayerRequest, folder, layer, branch, bubblewrap, git, overlays,
                                   hidden, protected_paths, allow_changes)

namespace layers {

// These two are stored for every file in the folder, so they go without the names of their members.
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

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Repository, top, git_dir, common_dir)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Change, before, after, id, withheld)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Legacy, shown, carried, commit, remark)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Origin, request, copied, in_place, entries, unseen, guarded,
                                   repositories, main, known_commits, git_mounts, legacy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Findings, request, repository, changes, commit, remark)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, applied, underway, moved)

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

template Result<Done> store(const fs::path&, const Origin&);
template Result<Done> store(const fs::path&, const Findings&);
template Result<Done> store(const fs::path&, const Progress&);
template Result<std::optional<Origin>> load(const fs::path&);
template Result<std::optional<Findings>> load(const fs::path&);
template Result<std::optional<Progress>> load(const fs::path&);

}  // namespace layers
}  // namespace troupe
