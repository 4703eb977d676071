#include "drivers/repositories/mirror.hpp"

#include <fmt/format.h>
#include <sys/time.h>

#include "drivers/posix/files.hpp"
#include "drivers/repositories/checkout_record.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::repositories {
namespace {

// The push URL is a hint, which git shows to a job that tries to push.
constexpr const char* checkout_config = R"([core]
	bare = false
[remote "origin"]
	url = ./.git/origin.git
	pushurl = Troupe-publishes-your-commits-when-you-have-finished
	fetch = +refs/heads/*:refs/remotes/origin/*
[submodule]
	active = .
)";

// The job's git gets the rest of this filter's settings, as it would from a user's own config.
constexpr const char* lfs_config = "[filter \"lfs\"]\n\tclean =\n";

// Removes the locks and temporary files that a killed git leaves behind.
Result<Done> remove_stale_files(const fs::path& folder) {
  Result<Done> outcome = Done{};
  for (const auto& name : names_in(folder).value_or(Names{})) {
    const auto path = folder / name;
    const bool among_packs =
        folder.filename() == "pack" && folder.parent_path().stem() == "objects";
    const bool stale = name.ends_with(".lock") ||
                       (among_packs && (name.starts_with("tmp_") || name.starts_with(".tmp-") ||
                                        name.ends_with(".keep")));
    if (layers::stat_entry(path).kind == layers::Kind::folder) {
      outcome = outcome.and_then([&](Done) { return remove_stale_files(path); });
    } else if (stale && ::unlink(path.c_str()) != 0) {
      return system_failure("remove " + path.string());
    }
  }
  return outcome;
}

// git never syncs these two files, and takes a folder with a torn one for no repository. `git init`
// writes them anew only if they are missing.
Result<Done> remove_torn_files(const fs::path& mirror) {
  Result<Done> outcome = Done{};
  for (const char* name : {"HEAD", "config"}) {
    const auto start = read_regular_file(mirror / name, 1);
    if (outcome && start && (start->empty() || start->front() == '\0')) {
      outcome = layers::remove_entry(mirror / name);
    }
  }
  return outcome;
}

Result<Done> link_tree(const fs::path& from, const fs::path& to) {
  auto outcome = layers::make_folders(to);
  for (const auto& name : names_in(from).value_or(Names{})) {
    outcome = outcome.and_then([&](Done) -> Result<Done> {
      if (layers::stat_entry(from / name).kind == layers::Kind::folder) {
        return link_tree(from / name, to / name);
      }
      return ::link((from / name).c_str(), (to / name).c_str()) == 0
                 ? Done{}
                 : layers::write_copy(to / name, open_regular_file(from / name));
    });
  }
  return outcome;
}

Refs branches_and_tags(Git& git) {
  return parse_refs(
      git.run({"for-each-ref", "--format=%(objectname)%09%(refname)", "refs/heads", "refs/tags"}));
}

}  // namespace

MirrorState update_mirror(Git& git, const Mirror& mirror) {
  git.then([&] { return layers::make_folders(mirror.folder); });
  git.lock(mirror.folder);
  // This time marks the mirror as used, which delays its pruning.
  ::utimes(mirror.folder.c_str(), nullptr);
  git.then([&] { return remove_stale_files(mirror.folder); });
  git.then([&] { return remove_torn_files(mirror.folder); });
  enter(git, {mirror.folder});
  auto remote = look_at_remote(git, mirror.remote, "refs/*");
  init(git, remote.refs["HEAD"]);
  git.run({"symbolic-ref", "HEAD", ref_of(remote.default_branch)});
  std::erase_if(remote.refs, [](const auto& ref) {
    const auto& name = ref.first;
    return name.ends_with("^{}") ||
           !(name.starts_with("refs/heads/") || name.starts_with("refs/tags/"));
  });
  MirrorState state{remote.default_branch, branches_and_tags(git)};
  bool fetched = true;
  if (state.refs != remote.refs) {
    fetched = fetch(git, mirror.remote, {"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"});
    state.refs = branches_and_tags(git);
  }
  if (!fetched || state.tip(state.default_branch).empty()) {
    git.fail({.message = "the repository changed while it was being fetched"});
  }
  return state;
}

// The ref is fetched first, since not every server hands out a commit by its id. git does not ask
// for a commit that it already has.
void fetch_commit(Git& git, const Mirror& mirror, const std::string& commit,
                  const std::string& ref) {
  if (is_ref_name(ref)) {
    fetch(git, mirror.remote, {'+' + ref + ":refs/troupe/pull"});
  }
  if (!fetch(git, mirror.remote, {'+' + commit + ":refs/troupe/pull"}) ||
      git.line({"cat-file", "-t", commit}) != "commit") {
    git.fail({GitError::Kind::absent, fmt::format("the commit {} is gone from the forge", commit)});
  }
}

void clone_mirror(Git& git, const Mirror& mirror, const MirrorState& state,
                  const fs::path& checkout, bool with_lfs) {
  const auto git_dir = checkout / ".git";
  const auto origin = git_dir / "origin.git";
  enter(git, {git_dir});
  init(git, state.tip(state.default_branch));
  git.then([&] { return link_tree(mirror.folder / "objects", git_dir / "objects"); });
  git.then(
      [&] { return with_lfs ? link_tree(lfs_store(mirror.folder), lfs_store(git_dir)) : Done{}; });
  std::string theirs;
  std::string ours;
  for (const auto& [ref, id] : state.refs) {
    const auto branch = branch_of(ref);
    theirs += fmt::format("{} {}\n", id, ref);
    ours += fmt::format("{} {}\n", id, branch.empty() ? ref : "refs/remotes/origin/" + branch);
  }
  const auto config = read_regular_file(git_dir / "config", SIZE_MAX).value_or("");
  const std::map<fs::path, std::string> files{
      {git_dir / "config", config + checkout_config + (with_lfs ? lfs_config : "")},
      {git_dir / "info/exclude", ""},
      {git_dir / "packed-refs", ours},
      {git_dir / "refs/remotes/origin/HEAD",
       fmt::format("ref: refs/remotes/origin/{}\n", state.default_branch)},
      {origin / "HEAD", fmt::format("ref: {}\n", ref_of(state.default_branch))},
      {origin / "config", config},
      {origin / "objects/info/alternates", "../../objects\n"},
      {origin / "packed-refs", theirs}};
  git.then([&] { return layers::make_folders(origin / "refs"); });
  for (const auto& file : files) {
    git.then([&] { return layers::make_folders(file.first.parent_path()); });
    git.then([&] { return write_file(file.first, file.second); });
  }
  enter(git, {git_dir, checkout});
}

void prune_mirror(Git& git, const Mirror& mirror) {
  enter(git, {mirror.folder});
  git.run({"-c", "gc.autoPackLimit=20", "-c", "gc.autoDetach=false", "-c",
           "gc.writeCommitGraph=false", "-c", "repack.writeBitmaps=false", "-c",
           "repack.updateServerInfo=false", "gc", "--auto", "--force", "--quiet", "--prune=now"});
}

}  // namespace troupe::repositories
