// These tests check that whatever steers an agent comes from the default branch, also through a
// sandbox.

#include "tests/integration/repositories/forge_fixture.hpp"

namespace troupe {
namespace {

using namespace repositories;

const std::string files =
    "find . -name .git -prune -o ! -type d -print | LC_ALL=C sort | xargs grep -H .";

const std::string trusted = R"sh(
  for f in .pi/extensions/x.ts AGENTS.md DECISIONS.md docs/CLAUDE.md skills/s/SKILL.md .codex/c; do
    put $f ours
  done
  put docs/page ours; mkdir .agents; ln -s ../skills/s/SKILL.md .agents/flow
)sh";

const std::string tampering = R"sh(
  for f in .pi/extensions/new.ts AGENTS.md src/agents.MD .mcp.json skills/s/SKILL.md evil/CLAUDE.md; do
    put $f theirs
  done
  rm -r DECISIONS.md docs .codex .agents; ln -s evil docs; ln -s evil .codex; ln -s evil .vscode
  put .agents/flow/SKILL.md theirs; put a theirs
)sh";

const std::string steered =
    "./.agents/flow:ours\n./.codex/c:ours\n./.pi/extensions/x.ts:ours\n./AGENTS.md:ours\n"
    "./DECISIONS.md:ours\n./a:theirs\n./docs/CLAUDE.md:ours\n./skills/s/SKILL.md:ours";

TEST_F(Repositories, APullRequestSteersNothingAndGitSeesNoChange) {
  change_main(trusted);
  open_pull(tampering);
  start();
  for (const char* command : {":", "git reset -q --hard", "git checkout -q .", "git clean -qfd",
                              "git reset -q", "echo x >>a; git stash -q; git stash drop -q",
                              "echo x >>a; git stash -qu; git stash pop -q; git restore ."}) {
    in_checkout(command);
    EXPECT_EQ(in_checkout(files), steered) << command;
    EXPECT_EQ(in_checkout("git status --porcelain"), "") << command;
  }
  const auto nothing = proposed();
  EXPECT_FALSE(nothing.commit);
  EXPECT_THAT(nothing.withheld, IsEmpty());
  EXPECT_EQ(in_checkout("put b b; save one; put a job; git commit -qam two;"
                        "git diff --name-only HEAD~2"),
            "a\nb");
  EXPECT_THAT(proposed().files, ElementsAre("a", "b"));
  EXPECT_EQ(proposed().remark, "");
}

TEST_F(Repositories, AJobThatUndoesTheMarksStillKeepsThePullRequestsEdits) {
  change_main(trusted);
  open_pull(tampering);
  start();
  proposal.allow_changes = {"**"};
  in_checkout("rm .git/index .git/info/exclude; put b b; save all; echo job >>AGENTS.md");
  const auto made = proposed();
  EXPECT_EQ(in_checkout("git diff --name-only " + base + ' ' + made.commit.value()), "b");
  EXPECT_THAT(made.withheld, testing::Contains("AGENTS.md"));
}

TEST_F(Repositories, InstructionsThatAreTheSameOnBothSidesCanBeChanged) {
  change_main(trusted);
  open_pull("put b b");
  start();
  in_checkout("put AGENTS.md job");
  EXPECT_THAT(proposed().files, ElementsAre("AGENTS.md"));
}

TEST_F(Repositories, DocumentsThatInstructionsImportSteerTooButOtherFilesDoNot) {
  change_main(R"sh(
    put CLAUDE.md 'See **@docs/a.md**, @package.json, @later/b.md#top, @linked/c.md and @../out.md'
    put docs/a.md '@../deep\ er.md'; put 'deep er.md' '@docs/a.md'; put package.json ours
    put real/c.md '@../d.md'; put d.md ours; put free.md ours; ln -s real linked)sh");
  open_pull(R"sh(
    for f in docs/a.md 'deep er.md' real/c.md d.md evil/b.md package.json free.md; do
      put "$f" theirs
    done; ln -s evil later)sh");
  start();
  EXPECT_EQ(in_checkout("git status -s; grep -Rl theirs * | sort"),
            "evil/b.md\nfree.md\npackage.json");
  EXPECT_FALSE(proposed().commit);
}

TEST_F(Repositories, TroupesOwnBranchSteersNothing) {
  by_people("git checkout -qb own; put CLAUDE.md job; save own; git push -q origin own");
  change_main("put .pi/skills/new/SKILL.md ours");
  order.branch = "own";
  start();
  EXPECT_EQ(in_checkout("git status -s;" + files), "./.pi/skills/new/SKILL.md:ours\n./a:a");
}

TEST_F(Repositories, IgnoreRulesAndAttributesOfAPullRequestChangeNothing) {
  change_main("put AGENTS.md ours; put '.pi/a [b]' ours; put .pi/run '$Id$'");
  open_pull(R"sh(git rm -q AGENTS.md '.pi/a [b]'; put .gitignore '!*'
                 put .gitattributes '.pi/* eol=crlf ident filter=x')sh");
  start();
  EXPECT_EQ(in_checkout("git status -s; cat AGENTS.md .pi/a* .pi/run"), "ours\nours\n$Id$");
  EXPECT_FALSE(proposed().commit);
  EXPECT_THAT(proposed().withheld, IsEmpty());
}

TEST_F(Repositories, NoLinkAmongThemLeadsOut) {
  change_main(R"sh(
    put shared/x ours; put way/x ours; mkdir .pi; cd .pi
    ln -s $ROOT/people absolute; ln -s ../.. up; ln -s .. top; ln -s ../.git/config git
    ln -s circle circle; ln -s ../hop through; ln -s ../way/../shared good; ln -s ../later dangling
    cd ..; ln -s $ROOT hop; ln -s $ROOT shared/out)sh");
  open_pull("rm -r way; ln -s $ROOT/people way; ln -s $ROOT later; ln -s $ROOT shared/new");
  start();
  EXPECT_EQ(in_checkout("git status -s; find . -type l | sort"),
            "./.pi/dangling\n./.pi/good\n./hop");
  EXPECT_FALSE(proposed().commit);
}

TEST_P(Layer, AForgeJobsWorkGoesFromTheSandboxToTheServer) {
  TestForge forge;
  forge.change_main(trusted);
  forge.open_pull(tampering);
  forge.by_people("git push -q origin HEAD:refs/heads/topic");
  forge.order.pull->branch = "topic";
  forge.order.pull->from_fork = false;
  forge.start();
  request.folder = forge.order.folder;
  request.target = ChangeTarget::forge;

  EXPECT_EQ(
      run("git reset -q --hard; git checkout -q .; echo x >>a; git stash -q; git stash drop -q;"
          "git status -s; ls .git | grep troupe || :;" +
          files),
      steered + '\n');
  job("echo b >b; git add -A; git commit -qm 'Add b'; echo c >c");
  EXPECT_EQ(run_next("git status -s; echo job >a; git commit -qam 'Change a'; echo x >Jenkinsfile"),
            "?? c\n");
  forge.proposal.layer = request.layer;
  forge.proposal.in_place = false;

  const auto made = forge.proposed();
  EXPECT_THAT(made.withheld, ElementsAre("Jenkinsfile"));
  EXPECT_THAT(made.files, ElementsAre("a", "b", "c"));
  EXPECT_EQ(made.remark, "");
  EXPECT_EQ(value_of(forge.push_to("topic")), Pushed::arrived);
  EXPECT_EQ(forge.on_server("git log --format='%an: %s' --name-only refs/pull/1/head..topic"),
            "Troupe: The rest\n\nc\nTroupe: Change a\n\na\nTroupe: Add b\n\nb");
}

}  // namespace
}  // namespace troupe
