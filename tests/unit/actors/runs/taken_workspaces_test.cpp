#include "actors/runs/taken_workspaces.hpp"

#include <gtest/gtest.h>

namespace troupe::runs {
namespace {

TEST(TakenWorkspaces, AFolderOverlapsWhatIsAboveAndInsideIt) {
  TakenWorkspaces taken;
  for (const auto* path : {"", "/a/b-c", "/a/b/c", "/x", "forge:acme/api#1"}) {
    taken.take(path);
  }
  for (const auto* path : {"/", "/a", "/a/b", "/a/b/c", "/a/b/c/d", "/x/y", "forge:acme/api#1"}) {
    EXPECT_TRUE(taken.overlaps(path)) << path;
  }
  for (const auto* path : {"", "/a/b-", "/a/b/cd", "/a/c", "/xy", "forge:acme/api#12"}) {
    EXPECT_FALSE(taken.overlaps(path)) << path;
  }
}

}  // namespace
}  // namespace troupe::runs
