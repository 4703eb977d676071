// Every run tries the same cases. RC_PARAMS="seed=7 max_success=100000" tries others, and more.

#include <cstdlib>
#include <string>

#include <gtest/gtest.h>

int main(int argc, char** argv) {
  const char* chosen = std::getenv("RC_PARAMS");
  // Of two settings with one name, the later counts.
  const auto settings = std::string("seed=1 max_success=500 ") + (chosen != nullptr ? chosen : "");
  setenv("RC_PARAMS", settings.c_str(), 1);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
