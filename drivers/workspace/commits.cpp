#include "drivers/workspace/commits.hpp"

#include "drivers/posix/files.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/git.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

// $0 is git, and the input is the known commits. HEAD may name a branch that has no commit.
constexpr const char* packing_script = R"sh(
  known=$(cat)
  git() { { [ -z "$known" ] || echo "$known"; echo $tip; } | "$0" "$@"; }
  tip=
  tip=$(git rev-list -1 --ignore-missing HEAD --stdin --) || exit 2
  aside=
  [ -n "$tip" ] || { tip=$(git rev-list -1 --ignore-missing --branches --stdin --) || exit 2; aside=$tip; }
  [ -z "$tip" ] || git pack-objects -q --revs --stdout >/commits.pack || exit 2
  stash=$(tip=; git rev-list -1 --ignore-missing refs/stash --stdin --)
  other=$(tip=${tip:+^$tip}; git rev-list -1 --ignore-missing --branches --stdin --)
  aside=$aside$stash other=$other$stash
  printf %s "$tip ${aside:+aside} ${other:+behind}"
)sh";

// $0 is git, and the input is the commit. It has concluded any merge that the user had begun.
constexpr const char* unpacking_script = R"sh(
  set -e
  read -r tip
  git() { "$0" -c core.hooksPath=/dev/null -c core.fsmonitor=false "$@"; }
  git index-pack --stdin </commits.pack
  git read-tree -i --reset "$tip"
  git update-ref HEAD "$tip"
  rm -f "$GIT_DIR"/MERGE_*
)sh";

// A job could write what git reads here, its config included.
Program in_sandbox(const Origin& origin, const char* script, SandboxMount::Kind access,
                   const fs::path& pack) {
  std::error_code missing;
  const auto git = fs::canonical(*origin.request.git, missing);
  auto mounts = system_mounts();
  mounts.insert(mounts.end(), origin.git_mounts.begin(), origin.git_mounts.end());
  mounts.push_back({access, "/commits.pack", pack});
  if (!is_within(git, "/usr")) {
    for (const auto& part : {git, git.parent_path().parent_path() / "lib"}) {
      mounts.push_back({SandboxMount::Kind::read_only, part, part});
    }
  }
  Program program{.argv = bubblewrap_options({std::move(mounts)}),
                  .env = {"PATH=/usr/bin:/bin", "GIT_DIR=" + origin.main->git_dir.string(),
                          "GIT_WORK_TREE=/", "GIT_NO_REPLACE_OBJECTS=1"},
                  .cwd = origin.request.layer};
  program.argv.insert(program.argv.begin(), origin.request.bubblewrap);
  program.argv.insert(program.argv.end(), {"--", "/bin/sh", "-c", script, git});
  return program;
}

// Here, exit code 1 is a failure too.
Result<std::string> run(const Program& program, std::string_view input = {}) {
  return capture(program, git_patience, input).and_then([](Captured ran) -> Result<std::string> {
    if (ran.exit_code != 0) {
      return fail(Fault::conflict, std::move(ran.errors));
    }
    return ran.output.substr(0, ran.output.find('\n'));
  });
}

std::string ref_of(const Findings& findings) { return "refs/heads/" + findings.request.branch; }

Program git(const Findings& findings, const std::vector<std::string>& arguments) {
  return git_command(*findings.request.git, *findings.repository, arguments);
}

// Empty if there is no such branch.
std::string branch_tip(const Findings& findings) {
  return run(git(findings, {"rev-parse", "--verify", "--quiet", ref_of(findings)})).value_or("");
}

// What git wrote as root must not shut the repository's owner out.
void hand_over(const Findings& findings, const std::string& pack) {
  const auto& common_dir = findings.repository->common_dir;
  const auto owner = look_at(common_dir);
  if (::geteuid() != 0 || owner.uid == 0) {
    return;
  }
  const auto stem = "objects/pack/pack-" + pack;
  for (const auto& written : {stem + ".pack", stem + ".idx", stem + ".rev", ref_of(findings),
                              "logs/" + ref_of(findings)}) {
    for (auto path = written; !path.empty(); path = parent_of(path)) {
      const Fd fd = open_without_links(common_dir / path);
      [[maybe_unused]] const int ignored = ::fchown(fd.get(), owner.uid, owner.gid);
    }
  }
}

}  // namespace

Result<Commits> pack_commits(const LayerFolder& layer, const Origin& origin) {
  if (!origin.main) {
    return Commits{};
  }
  return write_file(layer.pack(), "")
      .and_then([&](Done) {
        return run(in_sandbox(origin, packing_script, SandboxMount::Kind::writable, layer.pack()),
                   origin.known_commits);
      })
      .and_then([&](const std::string& words) -> Result<Commits> {
        Commits commits{.last = words.substr(0, words.find(' ')),
                        .set_aside = words.find(" aside") != std::string::npos,
                        .left_behind = words.ends_with(" behind")};
        if (!commits.last.empty() && !is_object_id(commits.last)) {
          return fail(Fault::conflict, "git named no commit");
        }
        return sync_path(layer.pack()).map([&](Done) { return commits; });
      });
}

Result<Done> check_out_legacy(const LayerFolder& layer, const Origin& origin) {
  if (origin.legacy.commit.empty()) {
    return Done{};
  }
  const auto ran = origin.main ? run(in_sandbox(origin, unpacking_script,
                                                SandboxMount::Kind::read_only, layer.base().pack()),
                                     origin.legacy.commit + '\n')
                               : fail(Fault::conflict, "the folder has no repository any more");
  if (!ran) {
    return fail(Fault::conflict,
                "the commits of the run before cannot be handed on: " + ran.error().message);
  }
  return Done{};
}

Result<Done> create_branch(const LayerFolder& layer, const Findings& findings) {
  if (const auto tip = branch_tip(findings); !tip.empty()) {
    return tip == findings.commit ? Result<Done>()
                                  : fail(Fault::conflict, "it exists, at another commit");
  }
  auto unpack = git(findings, {"index-pack", "--strict", "--stdin"});
  unpack.argv.insert(unpack.argv.begin(), {"/bin/sh", "-c", R"(exec "$@" <"$0")", layer.pack()});
  return run(unpack).and_then([&](const std::string& report) -> Result<Done> {
    const auto made = run(git(findings, {"update-ref", ref_of(findings), findings.commit, ""}));
    hand_over(findings, report.substr(report.find('\t') + 1));
    // The git of a call that crashed may have got there first.
    if (!made && branch_tip(findings) != findings.commit) {
      return failure_of(made);
    }
    return Done{};
  });
}

Result<Done> delete_branch(const Findings& findings) {
  const auto tip = branch_tip(findings);
  if (tip.empty()) {
    return Done{};
  }
  if (tip != findings.commit) {
    return fail(Fault::conflict, "it has moved");
  }
  const auto worktree =
      run(git(findings, {"for-each-ref", "--format=%(worktreepath)", ref_of(findings)}));
  if (!worktree.value_or("").empty()) {
    return fail(Fault::conflict, "it is checked out");
  }
  const auto deleted =
      run(git(findings, {"update-ref", "--no-deref", "-d", ref_of(findings), tip}));
  if (!deleted && has_branch(findings)) {
    return failure_of(deleted);
  }
  return Done{};
}

bool has_branch(const Findings& findings) { return !branch_tip(findings).empty(); }

}  // namespace troupe::layers
