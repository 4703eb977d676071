#include "drivers/workspace/job_git.hpp"

#include <algorithm>
#include <atomic>
#include <ranges>

#include <fmt/format.h>

#include "drivers/git/lfs.hpp"
#include "drivers/git/names.hpp"
#include "drivers/git/raw_diff.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/repository.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

constexpr std::size_t max_listing = 256UL << 20;
constexpr std::size_t max_log = 32UL << 20;

// $0 is git, and the arguments are its options. Files are exchanged in the current folder.
constexpr const char* preamble = R"sh(
  set -e
  options=$*
  git() { "$0" $options "$@"; }
  maybe() { git "$@" || [ $? = 1 ]; }
)sh";

// HEAD may name a branch that has no commit. An earlier run's stashes are in refs/troupe.
constexpr const char* reading_script = R"sh(
  maybe rev-parse -q --verify 'HEAD^{commit}' >head
  maybe symbolic-ref -q HEAD >branch
  git for-each-ref --sort=-committerdate --format='%(objectname) %(refname)' \
    refs/heads refs/stash refs/troupe >refs
  git diff-index --cached --name-status --no-renames -z \
    "${START:-$(git hash-object -t tree /dev/null)}" -- >staged
  [ -e known ] || exit 0
  : >merge; : >stashes; : >tips
  [ ! -e "$GIT_DIR/MERGE_HEAD" ] || maybe rev-parse -q --verify 'MERGE_HEAD^{commit}' >merge
  while read -r id name; do
    echo "$id" >>tips
    case $name in
      refs/stash) git rev-list --walk-reflogs refs/stash -- >>stashes ;;
      refs/troupe/*) echo "$id" >>stashes ;;
    esac
  done <refs
  cat head merge stashes tips known >range
  git rev-list --parents --ignore-missing --stdin <range >new
  [ -s new ] || exit 0
  git rev-list --objects --ignore-missing --stdin <range >objects
  git pack-objects -q --stdout <objects >pack
  read -r head <head || :
  git log -p --binary --diff-merges=first-parent --no-ext-diff --no-textconv --no-color \
    --ignore-missing --stdin ${head:+"^$head"} <range >log
  while read -r id; do
    git diff-tree -r -z "$id^1" "$id" >"stash-$id"
    untracked=$(maybe rev-parse -q --verify "$id^3")
    [ -z "$untracked" ] || git diff-tree -r -z --root --no-commit-id "$untracked" >>"stash-$id"
  done <stashes
)sh";

constexpr const char* checkout_script = R"sh(
  export GIT_INDEX_FILE="$PWD/index" GIT_WORK_TREE="$PWD/files"
  mkdir files; cd files
  git -c core.sparseCheckout=false read-tree "$START"
  git checkout-index -z --stdin
)sh";

// The earlier run has concluded any merge that the user had begun. Files that it committed and that
// this run cannot see are marked skip-worktree, or `git commit -a` would revert them.
constexpr const char* restoring_script = R"sh(
  [ ! -s pack ] || git index-pack --stdin <pack
  git update-ref --no-deref --stdin <refs
  if [ -n "$BRANCH" ]; then
    git symbolic-ref HEAD "refs/heads/$BRANCH"
    [ -z "$TIP" ] || git update-ref HEAD "$TIP"
  else
    git update-ref --no-deref HEAD "$TIP"
  fi
  git read-tree -i --reset "${TIP:---empty}"
  if [ -s unshown ] && [ -n "$START" ] && [ -n "$TIP" ]; then
    git diff-tree -r -z --name-only --diff-filter=d "$START" "$TIP" >changed
    grep -zFxf unshown changed >skipped || [ $? = 1 ]
    GIT_WORK_TREE=$PWD git update-index -z --skip-worktree --stdin <skipped
  fi
  rm -f "$GIT_DIR"/MERGE_*
  [ -z "$MERGED" ] || echo "$MERGED" >"$GIT_DIR/MERGE_HEAD"
)sh";

// Each script gets a new folder, since the git of a killed node may still be writing to its old
// one.
fs::path fresh_folder(const Origin& origin) {
  static std::atomic<int> count = 0;
  return LayerFolder{origin.request.layer}.scratch() /
         fmt::format("git-{}-{}", ::getpid(), ++count);
}

// A Script is a shell script that runs git, with a fresh folder for its input and output files.
class Script {
 public:
  Script(const Origin& origin, const Repository& repository, const char* text)
      : origin_(origin),
        folder_(fresh_folder(origin)),
        git_(program(repository, text, origin.git_mounts)) {
    git_.then([&] { return remove_entry(folder_); });
    git_.then([&] { return make_folders(folder_); });
  }

  void give(const char* name, const std::string& bytes) {
    git_.then([&] { return write_file(folder_ / name, bytes); });
  }
  void give(const char* name, const Fd& source) {
    git_.then([&] { return source ? write_copy(folder_ / name, source) : Done{}; });
  }

  // A job can make git fail or hang. A failure is blamed on the job only if a control script, which
  // touches nothing of the job's, succeeds.
  Result<Done> run(GitCall call = {}) {
    call.timeout = std::chrono::minutes(5);
    git_.run({}, call);
    auto ran = git_.result(Done{});
    if (!ran && git_.error()->kind != GitError::Kind::shortage) {
      Git control(program({}, "git version", {}));
      control.run({});
      ran.error().fault = control.ok() ? Fault::conflict : Fault::storage;
    }
    return ran;
  }

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] std::vector<std::string> read(const std::string& name, char end = '\n') const {
    return split(read_regular_file(folder_ / name, max_listing).value_or(""), end);
  }
  // Returns an empty string unless the file begins with an object's id.
  [[nodiscard]] std::string read_id(const char* name) const {
    const auto lines = read(name);
    return !lines.empty() && is_object_id(lines.front()) ? lines.front() : "";
  }

 private:
  [[nodiscard]] Program program(const Repository& repository, const char* text,
                                const std::vector<SandboxMount>& git_mounts) const {
    const auto git = real_path(*origin_.request.git);
    Program program{
        .env = {"PATH=/usr/bin:/bin:/usr/local/bin", "GIT_DIR=" + repository.git_dir.string(),
                "GIT_WORK_TREE=/nonexistent", "GIT_NO_REPLACE_OBJECTS=1", "GIT_CONFIG_NOSYSTEM=1",
                "START=" + repository.head},
        .cwd = folder_};
    if (!origin_.in_place) {
      SandboxLayout layout{system_mounts(), "/exchange"};
      auto& mounts = layout.mounts;
      mounts.insert(mounts.end(), git_mounts.begin(), git_mounts.end());
      mounts.push_back({SandboxMount::Kind::writable, layout.cwd, folder_});
      if (!is_within(git, "/usr")) {
        for (const auto& part : {git, git.parent_path().parent_path() / "lib"}) {
          mounts.push_back({SandboxMount::Kind::read_only, part, part});
        }
      }
      program.argv = bubblewrap_options(std::move(layout));
      program.argv.insert(program.argv.begin(), origin_.request.bubblewrap);
      program.argv.emplace_back("--");
    }
    program.argv.insert(program.argv.end(), {"/bin/sh", "-c", std::string(preamble) + text, git});
    return program;
  }

  const Origin& origin_;
  fs::path folder_;
  Git git_;
};

using Parents = std::map<std::string, std::vector<std::string>>;

Parents read_new_commits(const Script& script) {
  Parents commits;
  for (const auto& line : script.read("new")) {
    if (const auto ids = split(line, ' '); !ids.empty() && is_object_id(ids.front())) {
      commits[ids.front()] = {ids.begin() + 1, ids.end()};
    }
  }
  return commits;
}

void forget_ancestors(Parents& commits, const std::string& tip) {
  for (std::vector due{tip}; !due.empty();) {
    const auto commit = commits.extract(due.back());
    due.pop_back();
    if (commit) {
      due.insert(due.end(), commit.mapped().begin(), commit.mapped().end());
    }
  }
}

void read_branches(const Script& script, const Repository& repository, JobCommits& found) {
  auto fresh = read_new_commits(script);
  auto& state = found.state;
  for (const auto& line : script.read("refs")) {  // The latest ref comes first.
    const auto id = line.substr(0, line.find(' '));
    const auto name = branch_of(line.substr(line.find(' ') + 1));
    found.has_stash = found.has_stash || line.ends_with(" refs/stash");
    const bool is_first = name == repository.branch;
    if (!name.empty() && is_object_id(id) &&
        (fresh.contains(id) || (is_first && id != repository.head))) {
      state.branches[name] = id;
      if (fresh.contains(id) && (found.last.empty() || is_first)) {
        found.last = id;
      }
    }
  }
  if (fresh.contains(state.head)) {
    found.last = state.head;
  }
  forget_ancestors(fresh, found.last);
  for (const auto& [name, id] : state.branches) {
    if (fresh.contains(id)) {
      found.others[name] = id;
    }
  }
  std::ranges::copy_if(script.read("stashes"), std::back_inserter(state.stashes),
                       [&](const auto& id) { return fresh.contains(id); });
}

void read_paths(const Script& script, const PathMap& paths, JobCommits& found) {
  const auto staged = script.read("staged", '\0');
  for (std::size_t at = 0; at + 1 < staged.size(); at += 2) {
    const auto path = paths.from_folder(staged[at + 1]);
    if (path && staged[at] == "U") {
      found.state.unmerged.insert(*path);
    }
    if (path && staged[at] != "M") {
      (staged[at] == "D" ? found.removed : found.added).insert(*path);
    }
  }
  for (const auto& stash : found.state.stashes) {
    auto& blobs = found.stashed[stash];
    for (const auto& edit : parse_raw_diff(script.read("stash-" + stash, '\0'))) {
      blobs[paths.from_folder(edit.path).value_or("")] = edit.status == "D" ? "" : edit.new_id;
    }
  }
}

Result<Done> keep_objects(const Script& script, const Origin& origin,
                          const Repository& repository) {
  const LayerFolder layer{origin.request.layer};
  const Fd pack = open_regular_file(script.folder() / "pack");
  if (!pack) {
    return Done{};
  }
  const auto log = read_regular_file(script.folder() / "log", max_log).value_or("");
  auto kept = write_copy(layer.pack(), pack).and_then([&](Done) {
    return write_whole(layer.side_commits(), [&](int fd) { return write_all(fd, log); });
  });
  const auto lfs = origin.job_git_dir(repository.common_dir) / "lfs";
  for (const auto& id :
       stat_entry(lfs).kind == Kind::folder ? lfs::objects_in(lfs / "objects") : Words{}) {
    const auto file = lfs::object_path(lfs / "objects", id);
    const auto copy = lfs::object_path(layer.lfs_objects(), id);
    const bool is_new =
        stat_entry(lfs::object_path(repository.common_dir / "lfs/objects", id)).kind ==
        Kind::absent;
    if (kept && is_new && lfs::is_intact(file, id)) {
      kept =
          make_folders(copy.parent_path()).and_then([&](Done) { return share_file(file, copy); });
    }
  }
  return kept;
}

}  // namespace

Result<JobCommits> read_commits(const Origin& origin, const Repository& repository) {
  Script script(origin, repository, reading_script);
  if (origin.main && origin.main->top == repository.top) {
    script.give("known", origin.known_commits);
  }
  if (const auto ran = script.run(); !ran) {
    return failure_of(ran);
  }
  const auto git_dir = origin.job_git_dir(repository.git_dir);
  const auto has = [&](const char* name) {
    return stat_entry(git_dir / name).kind != Kind::absent;
  };
  const auto branch = script.read("branch");
  JobCommits found{.state = {.head = script.read_id("head"),
                             .branch = branch.empty() ? "" : branch_of(branch.front()),
                             .merge_head = script.read_id("merge"),
                             .rebasing = has("rebase-merge") || has("rebase-apply")}};
  read_branches(script, repository, found);
  read_paths(script, PathMap(origin.request.folder, repository), found);
  return keep_objects(script, origin, repository).map([&](Done) { return std::move(found); });
}

bool has_new_objects(const Origin& origin, const Repository& repository) {
  const auto objects = origin.job_git_dir(repository.common_dir) / "objects";
  const auto all_are_borrowed = [&](const std::string& folder) {
    return std::ranges::all_of(names_in(objects / folder).value_or(Names{}), [&](const auto& name) {
      return stat_entry(repository.common_dir / "objects" / folder / name).kind != Kind::absent;
    });
  };
  auto folders = names_in(objects).value_or(Names{});
  folders.erase("info");
  return !std::ranges::all_of(folders, all_are_borrowed);
}

Result<fs::path> check_out_committed(const Origin& origin, const Repository& repository,
                                     const Paths& paths) {
  Script script(origin, repository, checkout_script);
  return script.run(with_paths(paths)).map([&](Done) {
    return real_path(script.folder()) / "files";
  });
}

Result<Done> restore_commits(const Origin& origin) {
  const auto& base_changes = origin.legacy;
  auto state = base_changes.git;
  if (state.head.empty() && state.branch.empty()) {
    state.head = base_changes.commit;  // Storage format 1 records only the commit.
    state.branch = origin.main ? origin.main->branch : "";
  }
  // In a folder, the user may have committed since, and a run that made no commit follows that.
  const bool follows_user = origin.request.target == ChangeTarget::folder &&
                            base_changes.commit.empty() && base_changes.other_branches.empty();
  if (follows_user || (state.head.empty() && state.branches.empty())) {
    return Done{};
  }
  const std::string lead = "the commits of the run before cannot be handed on: ";
  if (!origin.main) {
    return fail(Fault::conflict, lead + "the folder has no repository any more");
  }
  std::string refs;
  for (const auto& [name, id] : state.branches) {
    refs += fmt::format("update {} {}\n", ref_of(name), id);
  }
  for (const auto& id : state.stashes) {
    refs += fmt::format("update refs/troupe/stash-{0} {0}\n", id);
  }
  const auto base = LayerFolder{origin.request.layer}.base();
  Script script(origin, *origin.main, restoring_script);
  script.give("refs", refs);
  std::string unshown;
  for (const auto& path : std::views::keys(base_changes.carried)) {
    unshown += PathMap(origin.request.folder, *origin.main).from_top(path) + '\n';
  }
  script.give("unshown", unshown);
  script.give("pack", open_regular_file(base.pack()));
  auto done = script.run(
      {.env = {"TIP=" + state.head, "BRANCH=" + state.branch, "MERGED=" + state.merge_head}});
  const auto store = origin.job_git_dir(origin.main->common_dir) / "lfs/objects";
  for (const auto& id :
       // The objects are copied and not linked, since the job can write to them.
       lfs::objects_in(base.lfs_objects())) {
    const auto copy = lfs::object_path(store, id);
    done =
        done.and_then([&](Done) { return make_folders(copy.parent_path()); }).and_then([&](Done) {
          return write_copy(copy, open_regular_file(lfs::object_path(base.lfs_objects(), id)));
        });
  }
  return done.map_error(
      [&](const Failure& failure) { return Failure{failure.fault, lead + failure.message}; });
}

Result<Done> share_lfs_objects(const fs::path& from, const fs::path& to) {
  Result<Done> outcome = Done{};
  for (const auto& id : lfs::objects_in(from)) {
    const auto file = lfs::object_path(to, id);
    if (outcome && stat_entry(file).kind == Kind::absent) {
      outcome = make_folders(file.parent_path()).and_then([&](Done) {
        return share_file(lfs::object_path(from, id), file);
      });
    }
  }
  return outcome;
}

}  // namespace troupe::layers
