#include <gtest/gtest.h>

#include "drivers/git/git.hpp"

namespace troupe {
namespace {

// git has said each of these on a full disk.
TEST(GitErrors, AFullDiskIsAShortageInAllOfGitsWords) {
  for (const auto* errors : {
           "fatal: write error: No space left on device",
           "fatal: sha1 file '/state/work/.git/index.lock' write error. Out of diskspace",
           "fatal: cannot update ref 'refs/heads/main': couldn't write '/state/main.lock'",
           "error: failed to write new configuration file /state/mirror.git/config.lock",
       }) {
    EXPECT_TRUE(ran_out_of_resources({.exit_code = 128, .errors = errors})) << errors;
  }
}

TEST(GitErrors, ARefThatIsLockedIsNoShortage) {
  EXPECT_FALSE(ran_out_of_resources(
      {.exit_code = 128, .errors = "fatal: Unable to create '/state/main.lock': File exists."}));
}

}  // namespace
}  // namespace troupe
