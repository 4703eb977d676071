// These tests cover folders that have no layer: one that jobs edit in place, and a scratch
// workspace.

#include "tests/integration/workspace/layer_fixture.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

const std::string every_trace = "find . -printf '%p %m %n %T@ %C@\\n' | sort";

std::string diff_in_place(const LayerRequest& request, const std::optional<fs::path>& baseline) {
  const auto scratch = request.layer.parent_path() / "scratch";
  auto text = written_by([&](int fd) {
    return write_diff_in_place(request.folder, baseline, scratch, request.git, fd);
  });
  EXPECT_FALSE(fs::exists(scratch));
  return text;
}

TEST_P(Layer, ADiffInPlaceEqualsThatOfALayerAndLeavesNoTrace) {
  user(varied_files + "echo '*.o' >.gitignore");
  commit_all();
  user("echo uncommitted >>edit; echo secret >key");
  request.hidden = {request.folder / "key"};
  const auto edits = varied_edits + "touch .gitignore x.o; git commit -qam job";
  run(edits);
  keep();
  const auto expected = diff();

  request.layer = root / "baseline";
  auto traces = user(every_trace);
  ASSERT_TRUE(note_baseline(request));
  EXPECT_EQ(diff_in_place(request, request.layer), "");
  EXPECT_EQ(user(every_trace), traces);
  user(edits + "; echo new >key");
  traces = user(every_trace);
  EXPECT_EQ(diff_in_place(request, request.layer), expected);
  ASSERT_TRUE(note_baseline(request));
  EXPECT_EQ(diff_in_place(request, request.layer), expected);
  EXPECT_EQ(apply().state, ChangeState::none);
  EXPECT_EQ(user(every_trace), traces);
}

TEST_P(Layer, WithoutABaselineEverythingIsNew) {
  user("git init -q; echo a >troupe.yaml; mkfifo pipe; truncate -s 1G big");
  EXPECT_EQ(diff_in_place(request, std::nullopt),
            "# big: too large to show\n"
            "diff --git a/troupe.yaml b/troupe.yaml\nnew file mode 100644\n"
            "--- /dev/null\n+++ b/troupe.yaml\n@@ -0,0 +1 @@\n+a\n");
  EXPECT_THROW(diff_in_place(request, root / "missing"), std::runtime_error);
}

TEST_P(Layer, WhatADiffCannotReadIsNamed) {
  user("mkdir d; touch d/f f; chmod 0 d f");
  // Root can read everything, so the test drops it for a while. The saved user id restores it.
  constexpr uid_t nobody = 65534;
  const bool is_root = ::geteuid() == 0;
  if (is_root) {
    user("chown -R nobody " + root.string());
    ASSERT_EQ(::setresuid(nobody, nobody, 0), 0);
  }
  const auto diff = diff_in_place(request, std::nullopt);
  ASSERT_TRUE(!is_root || ::setresuid(0, 0, 0) == 0);
  EXPECT_EQ(diff, "# d: cannot be read\n# f: cannot be read\n");
}

TEST_P(Layer, AScratchWorkspaceIsInheritedLessWhatIsProtected) {
  user(
      "mkdir -p d/.claude .git/hooks ../to/half; ln -s /etc link; ln -s d .github; mkfifo pipe;"
      "touch d/.claude/s d/AGENTS.md troupe.yaml .git/HEAD .git/config .git/hooks/h ../to/half/f;"
      "echo a >d/a; chmod 0 d/a d");
  const auto to = root / "home/to";
  const auto* const listing = "cd ../to; find . ! -type d | sort; cat d/a";
  ASSERT_TRUE(inherit_workspace(request.folder, to, Purpose::work));
  EXPECT_EQ(user(listing), "./.git/HEAD\n./d/AGENTS.md\n./d/a\n./link\na\n");
  user("chmod u+w ../to/d/a; echo child >../to/d/a");
  ASSERT_TRUE(inherit_workspace(request.folder, to, Purpose::review));
  EXPECT_EQ(user(listing), "./d/a\n./link\na\n");
  EXPECT_FALSE(inherit_workspace(request.folder / "link", to, Purpose::work));
  EXPECT_FALSE(inherit_workspace(to, to, Purpose::work));
}

}  // namespace
}  // namespace troupe
