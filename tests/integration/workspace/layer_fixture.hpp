#pragma once

#include <chrono>
#include <functional>

#include <gmock/gmock.h>

#include "drivers/workspace/workspace.hpp"

namespace troupe {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The first script makes files, and the second changes them in every way.
extern const std::string varied_files;
extern const std::string varied_edits;

// Returns whether the call ended by itself.
bool kill_after(std::chrono::microseconds delay, const std::function<void()>& call);

// Returns what the call writes to its descriptor. Throws if it fails.
std::string written_by(const std::function<Result<Done>(int)>& write);

// This fixture is a folder, with shell scripts as its user and as the job. Each test runs with an
// overlay and with a copy.
class Layer : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override;
  void TearDown() override;

  // These return what the script printed, and throw if it fails.
  std::string user(const std::string& script, const std::string& input = "") const;
  std::string job(const std::string& script) const;

  void commit_all() const { user("git init -q; git add -A; git commit -qm first --allow-empty"); }
  void create();
  // Creates a new layer, and runs a job in it.
  std::string run(const std::string& script);
  // Makes the present layer the base of the next.
  void descend(Purpose purpose = Purpose::work);
  std::string run_next(const std::string& script, Purpose purpose = Purpose::work);
  // Switches from a copy to an overlay or back. Debian 12's first bubblewrap has only the copy.
  void switch_mode();

  Changes settle(ChangeIntent intent) const;
  Changes apply() const { return settle(ChangeIntent::apply); }
  Changes keep() const { return settle(ChangeIntent::keep); }
  Changes undo() const { return settle(ChangeIntent::undo); }
  std::string diff() const;

  // Returns the names, modes and contents of all but .git.
  std::string picture() const { return user(take_picture); }
  static const char* const take_picture;

  std::filesystem::path root;
  LayerRequest request;
  Workspace workspace;
};

}  // namespace troupe
