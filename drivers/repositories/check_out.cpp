// The mirror has the forge's branches and tags, and one ref for the latest pull request. Its lock
// is held until the checkout is whole. After that the two share only hard links.

#include <ctime>

#include <fmt/format.h>

#include "drivers/posix/files.hpp"
#include "drivers/repositories/remote.hpp"
#include "drivers/repositories/repositories.hpp"
#include "drivers/repositories/steering.hpp"
#include "drivers/workspace/git.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::repositories {
namespace {

// What a git that was killed leaves behind.
Result<Done> sweep(const fs::path& folder) {
  Result<Done> going = Done{};
  for (const auto& name : names_in(folder).value_or(Names{})) {
    const auto path = folder / name;
    const bool among_packs =
        folder.filename() == "pack" && folder.parent_path().stem() == "objects";
    const bool stale = name.ends_with(".lock") ||
                       (among_packs && (name.starts_with("tmp_") || name.starts_with(".tmp-") ||
                                        name.ends_with(".keep")));
    if (layers::look_at(path).kind == layers::Kind::folder) {
      going = going.and_then([&](Done) { return sweep(path); });
    } else if (stale && ::unlink(path.c_str()) != 0) {
      return system_failure("remove " + path.string());
    }
  }
  return going;
}

// A file that a power cut had torn would later pass for the job's work.
Result<Done> sync_all(const fs::path& folder) {
  return open_folder(folder).and_then([&](const Fd& fd) -> Result<Done> {
    if (::syncfs(fd.get()) != 0) {
      return system_failure("write " + folder.string());
    }
    return Done{};
  });
}

// git keeps a ref as a file, so neither name may be a folder of the other.
bool can_coexist(const std::string& one, const std::string& other) {
  return !(one + '/').starts_with(other + '/') && !(other + '/').starts_with(one + '/');
}

class CheckoutMaker {
 public:
  CheckoutMaker(const Mirror& mirror, const CheckoutOrder& order)
      : mirror_(mirror), order_(order), git_(mirror.git) {}

  Asked<Checkout> make() && {
    check_names();
    update_mirror();
    Note note = choose_commit();
    clone();
    set_refs(note.commit);
    git_.then([&] { return limit_attributes(order_.folder / ".git"); });
    note.pinned = fill_work_tree(git_, order_.folder, note.commit, note.default_commit);
    git_.then([&] { return store_note(order_.folder, note); });
    git_.then([&] { return sync_all(order_.folder); });
    auto made = git_.answer(Checkout{note.commit, default_branch_, on_branch_});
    prune_mirror();  // If that fails, the next call tries again.
    return made;
  }

 private:
  void check_names() {
    if (order_.pull && !layers::is_object_id(order_.pull->commit)) {
      git_.refuse("the pull request's head is not the whole id of a commit");
    }
    if ((order_.pull || order_.branch) && !is_ref_name(ref_of(order_.local_branch))) {
      git_.refuse("git does not allow the name of the job's branch");
    }
  }

  void update_mirror() {
    git_.then([&] { return layers::make_folders(mirror_.folder); });
    git_.lock(mirror_.folder);
    git_.then([&] { return sweep(mirror_.folder); });
    git_.enter({mirror_.folder});
    auto remote = look_at_remote(git_, mirror_.remote);
    default_branch_ = remote.default_branch;
    git_.init(remote.refs["HEAD"]);
    const bool fetched =
        fetch(git_, mirror_.remote, {"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"});
    git_.run({"symbolic-ref", "HEAD", ref_of(default_branch_)});
    branches_ = parse_refs(
        git_.run({"for-each-ref", "--format=%(objectname)%09%(refname:lstrip=2)", "refs/heads"}));
    if (!fetched || !branches_.contains(default_branch_)) {
      git_.fail({.message = "the repository changed while it was being fetched"});
    }
  }

  Note choose_commit() {
    Note note{.commit = branches_[default_branch_],
              .default_commit = branches_[default_branch_],
              .time = std::to_string(std::time(nullptr))};
    if (order_.pull) {
      fetch_pull(*order_.pull);
      note.commit = order_.pull->commit;
      note.branch = order_.pull->from_fork ? "" : order_.pull->branch;
    } else if (order_.branch && branches_.contains(*order_.branch)) {
      on_branch_ = true;
      note.commit = branches_[*order_.branch];
      note.branch = *order_.branch;
    }
    return note;
  }

  // Not every server hands out a commit by its id, and git does not ask for one that it has.
  void fetch_pull(const PullHead& pull) {
    if (is_ref_name(pull.fetch_ref)) {
      fetch(git_, mirror_.remote, {'+' + pull.fetch_ref + ":refs/troupe/pull"});
    }
    if (!fetch(git_, mirror_.remote, {'+' + pull.commit + ":refs/troupe/pull"}) ||
        git_.line({"cat-file", "-t", pull.commit}) != "commit") {
      git_.fail({ForgeError::Kind::absent,
                 fmt::format("the pull request's commit {} is gone from the forge", pull.commit)});
    }
  }

  // It links all objects, and copies only the default branch and the tags.
  void clone() {
    const auto git_dir = order_.folder / ".git";
    git_.then([&] { return remove_tree(order_.folder); });
    git_.then([&] { return layers::make_folders(order_.folder); });
    git_.run({"clone", "--quiet", "--bare", "--local", "--single-branch", "--template=", "--",
              mirror_.folder, git_dir},
             {.env = {"GIT_ALLOW_PROTOCOL=file"}});
    git_.enter({git_dir, order_.folder});
    git_.run({"config", "--remove-section", "remote.origin"});
    git_.run({"config", "core.bare", "false"});
  }

  void set_refs(const std::string& commit) {
    const auto own = order_.pull || on_branch_ ? order_.local_branch : default_branch_;
    if (!can_coexist(own, default_branch_)) {
      git_.run({"update-ref", "-d", ref_of(default_branch_)});
    }
    Refs refs{{ref_of(own), commit}};
    for (const auto& base : {default_branch_, order_.pull ? order_.pull->base_branch : ""}) {
      if (const auto found = branches_.find(base); found != branches_.end()) {
        refs["refs/remotes/origin/" + base] = found->second;
        if (can_coexist(own, base)) {
          refs[ref_of(base)] = found->second;
        }
      }
    }
    std::string updates;
    for (const auto& [ref, id] : refs) {
      updates += "update " + ref + '\0' + id + '\0' + '\0';
    }
    git_.run({"update-ref", "-z", "--stdin"}, {.input = updates});
    git_.run({"symbolic-ref", "HEAD", ref_of(own)});
  }

  void prune_mirror() {
    git_.enter({mirror_.folder});
    git_.run({"-c", "gc.autoPackLimit=20", "-c", "gc.autoDetach=false", "-c",
              "gc.writeCommitGraph=false", "-c", "repack.writeBitmaps=false", "-c",
              "repack.updateServerInfo=false", "gc", "--auto", "--force", "--quiet",
              "--prune=now"});
  }

  const Mirror& mirror_;
  const CheckoutOrder& order_;
  Git git_;
  std::string default_branch_;
  Refs branches_;  // By their short names.
  bool on_branch_ = false;
};

}  // namespace

Asked<Checkout> check_out(const Mirror& mirror, const CheckoutOrder& order) {
  return CheckoutMaker(mirror, order).make();
}

}  // namespace troupe::repositories
