#include "drivers/posix/process_tree.hpp"

#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "drivers/posix/child.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using ProcessTree = ScratchProject;

TEST_F(ProcessTree, AMarkedProcessIsFoundThoughItKeepsForkingAndEnding) {
  // The hopping ends when this file is removed, or when the test is killed before that.
  const auto script = root / "hop";
  write(script, "kill -0 " + std::to_string(::getpid()) + " || exit\n/bin/sh \"$0\" &\n");
  const auto mark = "MARK=" + root.string();
  ASSERT_EQ(::prctl(PR_SET_CHILD_SUBREAPER, 1), 0);  // Otherwise the zombies would be left to init.
  ASSERT_TRUE(start_independent({.argv = {"/bin/sh", script}, .env = {mark}, .cwd = "/"}, {}));
  for (int search = 0; search < 100; ++search) {
    EXPECT_FALSE(processes_marked(mark).empty()) << search;
    while (::waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
  EXPECT_TRUE(processes_marked(mark + "/other").empty());
  std::filesystem::remove(script);
  while (::wait(nullptr) > 0) {
  }
}

}  // namespace
}  // namespace troupe
