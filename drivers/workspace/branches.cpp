#include "drivers/workspace/branches.hpp"

#include <chrono>
#include <thread>

#include "drivers/git/lfs.hpp"
#include "drivers/git/names.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/job_git.hpp"
#include "drivers/workspace/repository.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

// Returns an empty string if there is no such branch.
std::string tip_of(const Findings& findings, const std::string& branch) {
  auto git = git_in(findings.request, *findings.repository);
  return git.line({"rev-parse", "--verify", "--quiet", ref_of(branch)});
}

// Gives files that git wrote as root to the repository's owner, who could not use them otherwise.
void chown_to_owner(const fs::path& common_dir, const Words& written) {
  const auto owner = stat_entry(common_dir);
  if (::geteuid() != 0 || owner.uid == 0) {
    return;
  }
  for (auto path : written) {
    for (; !path.empty(); path = parent_of(path)) {
      const Fd fd = open_without_links(common_dir / path);
      [[maybe_unused]] const int ignored = ::fchown(fd.get(), owner.uid, owner.gid);
    }
  }
}

// git syncs a file before it renames it, but never the folder, so a power loss could take the
// rename back. This syncs each folder from these files up to the repository.
Result<Done> sync_folders_of(const fs::path& common_dir, const Words& files) {
  Paths folders;
  for (auto path : files) {
    while (!path.empty()) {
      folders.insert(path = parent_of(path));
    }
  }
  Result<Done> outcome = Done{};
  for (const auto& folder : folders) {
    if (outcome && stat_entry(common_dir / folder).kind == Kind::folder) {
      outcome = sync_path(common_dir / folder);
    }
  }
  return outcome;
}

Result<Done> sync_ref(const fs::path& common_dir, const std::string& branch) {
  return sync_folders_of(common_dir, {ref_of(branch), "reftable/tables.list"});
}

// A git that died leaves its locks. The branch is Troupe's own, so a lock on it that lasts longer
// than git would wait is such a one. To delete a branch, git locks packed-refs right after it.
void remove_stale_locks(const fs::path& common_dir, const std::string& branch) {
  using namespace std::chrono_literals;
  const auto file = common_dir / (ref_of(branch) + ".lock");
  const auto lock = stat_entry(file);
  if (lock.kind != Kind::file) {
    return;
  }
  const std::chrono::nanoseconds made_at(lock.mtime);
  const auto age = std::chrono::system_clock::now().time_since_epoch() - made_at;
  const auto deadline = std::chrono::steady_clock::now() + 5s - std::max(age, 0ns);
  while (stat_entry(file) == lock && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(20ms);
  }
  if (stat_entry(file) != lock) {
    return;
  }
  const auto packed = stat_entry(common_dir / "packed-refs.lock");
  if (const auto gap = std::chrono::nanoseconds(packed.mtime) - made_at; gap >= 0s && gap < 1s) {
    ::unlink((common_dir / "packed-refs.new").c_str());
    ::unlink((common_dir / "packed-refs.lock").c_str());
  }
  ::unlink(file.c_str());
}

}  // namespace

Branches branches_for(const Findings& findings) {
  Branches branches;
  if (!findings.commit.empty()) {
    branches[findings.request.branch] = findings.commit;
  }
  for (const auto& [name, commit] : findings.other_branches) {
    branches[findings.request.branch + '-' + name] = commit;
  }
  return branches;
}

Result<Done> create_branch(const LayerFolder& layer, const Findings& findings,
                           const std::string& branch, const std::string& commit) {
  const auto& common_dir = findings.repository->common_dir;
  remove_stale_locks(common_dir, branch);
  if (const auto tip = tip_of(findings, branch); !tip.empty()) {
    return tip == commit ? sync_ref(common_dir, branch)
                         : fail(Fault::conflict, "it exists, at another commit");
  }
  auto git = git_in(findings.request, *findings.repository);
  const auto stem = "objects/pack/pack-" + import_pack(git, layer.pack());
  git.then([&] { return share_lfs_objects(layer.lfs_objects(), common_dir / "lfs/objects"); });
  Words written{stem + ".pack", stem + ".idx", stem + ".rev"};
  for (const auto& id : lfs::objects_in(layer.lfs_objects())) {
    written.push_back(lfs::object_path("lfs/objects", id));
  }
  git.then([&] { return sync_folders_of(common_dir, written); });
  git.run({"update-ref", ref_of(branch), commit, ""});
  written.insert(written.end(), {ref_of(branch), "logs/" + ref_of(branch)});
  chown_to_owner(common_dir, written);
  // A git process left by an earlier call that crashed may have made the branch first.
  return git.ok() || tip_of(findings, branch) == commit ? sync_ref(common_dir, branch)
                                                        : git.result(Done{});
}

Result<Done> delete_branch(const Findings& findings, const std::string& branch,
                           const std::string& commit) {
  const auto& common_dir = findings.repository->common_dir;
  remove_stale_locks(common_dir, branch);
  const auto tip = tip_of(findings, branch);
  if (tip.empty()) {
    return sync_ref(common_dir, branch);
  }
  if (tip != commit) {
    return fail(Fault::conflict, "it has moved");
  }
  auto git = git_in(findings.request, *findings.repository);
  if (!git.line({"for-each-ref", "--format=%(worktreepath)", ref_of(branch)}).empty()) {
    return fail(Fault::conflict, "it is checked out");
  }
  git.run({"update-ref", "--no-deref", "-d", ref_of(branch), tip});
  return git.ok() || !has_branch(findings, branch) ? sync_ref(common_dir, branch)
                                                   : git.result(Done{});
}

bool has_branch(const Findings& findings, const std::string& branch) {
  return !tip_of(findings, branch).empty();
}

}  // namespace troupe::layers
