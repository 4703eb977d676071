#include "drivers/repositories/hosted_git.hpp"

#include "drivers/posix/environment.hpp"

namespace troupe::repositories {

Git hosted_git(const fs::path& program) {
  // Without a HOME, curl would look up the user's to find a .netrc.
  Git git(
      {.argv = {program},
       .env = {"HOME=/nonexistent", "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
               "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1", "GIT_DEFAULT_REF_FORMAT=files"},
       .cwd = "/"},
      {.yields_to_stop = true});
  git.set_variable("PATH", env_value("PATH"));  // git finds git-lfs and ssh-keygen on the PATH.
  git.set_config("core.fsync", "committed");
  git.set_config("core.logAllRefUpdates", "false");
  git.set_config("core.safecrlf", "false");
  git.set_config("protocol.allow", "never");
  return git;
}

void enter(Git& git, const GitPlace& place) {
  git.set_variable("GIT_DIR", place.git_dir);
  git.set_variable("GIT_WORK_TREE", place.work_tree);
  git.set_variable("GIT_OBJECT_DIRECTORY", place.objects);
  git.enter(place.work_tree.value_or(place.git_dir));
}

void init(Git& git, const std::string& some_id) {
  git.run({"init", "--quiet", "--bare", "--template=",
           some_id.size() == 64 ? "--object-format=sha256" : "--object-format=sha1"});
}

bool contains(Git& git, const std::string& later, const std::string& earlier) {
  return later == earlier || git.ask({"merge-base", "--is-ancestor", earlier, later});
}

// git does not always say that the disk is full, so only errors that are known to be permanent are
// final.
ForgeError forge_error(const GitError& error) {
  using Kind = ForgeError::Kind;
  switch (error.kind) {
    case GitError::Kind::shortage: return {Kind::transient, error.message, std::chrono::seconds(1)};
    case GitError::Kind::denied: return {Kind::denied, error.message};
    case GitError::Kind::absent: return {Kind::absent, error.message};
    case GitError::Kind::refused: return {Kind::refused, error.message};
    case GitError::Kind::interrupted:
    case GitError::Kind::unexplained: break;
  }
  return {Kind::transient, error.message};
}

}  // namespace troupe::repositories
