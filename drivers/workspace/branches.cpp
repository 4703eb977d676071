#include "drivers/workspace/branches.hpp"

#include "drivers/git/lfs.hpp"
#include "drivers/git/names.hpp"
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
  if (const auto tip = tip_of(findings, branch); !tip.empty()) {
    return tip == commit ? Result<Done>() : fail(Fault::conflict, "it exists, at another commit");
  }
  const auto& common_dir = findings.repository->common_dir;
  auto git = git_in(findings.request, *findings.repository);
  const auto stem = "objects/pack/pack-" + import_pack(git, layer.pack());
  git.then([&] { return share_lfs_objects(layer.lfs_objects(), common_dir / "lfs/objects"); });
  git.run({"update-ref", ref_of(branch), commit, ""});
  Words written{stem + ".pack", stem + ".idx", stem + ".rev", ref_of(branch),
                "logs/" + ref_of(branch)};
  for (const auto& id : lfs::objects_in(layer.lfs_objects())) {
    written.push_back(lfs::object_path("lfs/objects", id));
  }
  chown_to_owner(common_dir, written);
  // A git process left by an earlier call that crashed may have made the branch first.
  return git.ok() || tip_of(findings, branch) == commit ? Done{} : git.result(Done{});
}

Result<Done> delete_branch(const Findings& findings, const std::string& branch,
                           const std::string& commit) {
  const auto tip = tip_of(findings, branch);
  if (tip.empty()) {
    return Done{};
  }
  if (tip != commit) {
    return fail(Fault::conflict, "it has moved");
  }
  auto git = git_in(findings.request, *findings.repository);
  if (!git.line({"for-each-ref", "--format=%(worktreepath)", ref_of(branch)}).empty()) {
    return fail(Fault::conflict, "it is checked out");
  }
  git.run({"update-ref", "--no-deref", "-d", ref_of(branch), tip});
  return git.ok() || !has_branch(findings, branch) ? Done{} : git.result(Done{});
}

bool has_branch(const Findings& findings, const std::string& branch) {
  return !tip_of(findings, branch).empty();
}

}  // namespace troupe::layers
