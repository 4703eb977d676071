#include "drivers/attempts/run_changes.hpp"

#include <gtest/gtest.h>

namespace troupe {
namespace {

RunRecord member(const std::string& id, Role role, RunState state) {
  return {.id = {id},
          .lineage = {.role = role},
          .state = state,
          .attempts = {{.number = 1, .node = "ash"}, {.number = 2, .node = "node of " + id}}};
}

TEST(ChangesSource, IsTheLastAttemptOfARunAtWork) {
  EXPECT_FALSE(changes_source({}).layer);
  const auto source = changes_source({member("a", Role::root, RunState::running)});
  EXPECT_EQ(source.layer, (AttemptId{{"a"}, 2}));
  EXPECT_EQ(source.node, "node of a");
  EXPECT_FALSE(source.final);
}

TEST(ChangesSource, FollowsTheMembersThatWork) {
  RunHistory family{.run = member("a", Role::root, RunState::completed),
                    .members = {member("b", Role::child, RunState::completed),
                                member("c", Role::pass, RunState::running)}};
  family.run.layer = {{"b"}, 2};
  EXPECT_EQ(changes_source(family).layer, family.run.layer);
  EXPECT_EQ(changes_source(family).node, "node of b");
  EXPECT_FALSE(changes_source({family.members[1]}).layer);

  family.members[1].lineage.role = Role::repair;
  EXPECT_EQ(changes_source(family).layer, (AttemptId{{"c"}, 2}));
  EXPECT_EQ(changes_source(family).earlier_layer, family.run.layer);

  family.members[1].state = RunState::failed;
  EXPECT_FALSE(changes_source(family).final);
  family.run.changes.state = ChangeState::kept;
  EXPECT_TRUE(changes_source(family).final);
  EXPECT_EQ(changes_source(family).layer, family.run.layer);
}

}  // namespace
}  // namespace troupe
