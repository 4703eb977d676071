// These tests cover the workspace's rules that need no files.

#include <gmock/gmock.h>

#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/credentials.hpp"
#include "drivers/workspace/git_trace.hpp"
#include "drivers/workspace/uncommitted_work.hpp"

namespace troupe::layers {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

bool may_overwrite(const std::string& command, const std::string& work_tree = "/p",
                   bool left_a_stash = false) {
  const auto name = command.substr(0, command.find(' '));
  const auto log = "start git -C . " + command + "\nworktree " + work_tree + "\ncmd_name " + name +
                   " (" + name + ")\n";
  return overwrites_in(log, {"/p"}, left_a_stash).may_cover("src/a.txt");
}

TEST(GitTrace, TellsTheCommandsThatCanOverwriteAFile) {
  for (const char* command : {"reset --hard", "checkout main", "checkout a.txt", "checkout -- .",
                              "checkout HEAD -- ../src/", "restore -SW a.txt", "restore '*.txt'",
                              "rm -f src/a.txt", "clean -fd", "stash drop", "show HEAD:src/a.txt",
                              "apply -R", "switch -c fix origin/main"}) {
    EXPECT_TRUE(may_overwrite(command)) << command;
  }
  for (const char* command :
       {"status", "diff a.txt", "commit -a", "mv src lib", "reset --soft HEAD~",
        "checkout -q -b fix", "checkout -- b.txt", "restore docs", "rm --cached src/a.txt", "stash",
        "show HEAD:b.txt", "show '--format=%h:%s'"}) {
    EXPECT_FALSE(may_overwrite(command)) << command;
  }
  EXPECT_TRUE(may_overwrite("stash", "/p", true));
  EXPECT_FALSE(may_overwrite("reset --hard", "/tmp/other"));
}

TEST(GitTrace, AssumesTheWorstOfProcessesThatRanSideBySide) {
  EXPECT_TRUE(
      overwrites_in(
          "start git reset --hard\nstart git status\nworktree /tmp\ncmd_name reset (reset)\n",
          {"/p"}, false)
          .all);
}

TEST(UsersLines, AreCountedAndMustBeThereToProveAnything) {
  EXPECT_TRUE(has_users_lines("a\n}\n", "a\n}\n}\n", "b\n}\n}\n"));
  EXPECT_FALSE(has_users_lines("a\n}\n", "a\n}\n}\n", "b\n}\n"));
  EXPECT_FALSE(has_users_lines("a\nb\n", "b\na\n", "a\nb\n"));
}

TEST(Credentials, AreKnownByNameOrByAKeyAtTheStart) {
  for (const char* path :
       {".env", "a/.ENV.local", "prod.env", ".npmrc", "x/.aws/credentials", "tls.key", "id_rsa"}) {
    EXPECT_TRUE(is_credential_file(path, Scan::plain)) << path;
  }
  for (const char* path : {".env.example", ".env.dist", "env.txt", "credentials", "id_rsa.pub"}) {
    EXPECT_FALSE(is_credential_file(path, Scan::plain)) << path;
  }
  const std::string key = "-----BEGIN EC PRIVATE KEY-----\n";
  const std::string certificate = "-----BEGIN CERTIFICATE-----\n";
  EXPECT_TRUE(is_credential_file("deploy", scan_of(key)));
  EXPECT_TRUE(is_credential_file("both.pem", scan_of(certificate + key)));
  EXPECT_FALSE(is_credential_file("ca.pem", scan_of(certificate)));
  EXPECT_FALSE(is_credential_file("README", scan_of("It begins with " + key)));
}

void add_files(ChangeSet& changes, const std::string& folder, int count, const Change& model = {}) {
  for (auto above = folder; !above.empty() && above != "old"; above = parent_of(above)) {
    changes[above].after.kind = Kind::folder;
  }
  for (int number = 0; number < count; ++number) {
    (changes[child_of(folder, std::to_string(number))] = model).after.kind = Kind::file;
  }
}

TEST(Leftovers, AreFoldersOfOverAHundredFilesThatWereNeitherAddedNorMoved) {
  ChangeSet changes;
  add_files(changes, "", 150);
  add_files(changes, "few", 100);
  add_files(changes, "added", 150, {.added = true});
  add_files(changes, "moved", 150, {.moved_from = "elsewhere"});
  add_files(changes, "app", 2);
  EXPECT_THAT(leftover_folders(changes), IsEmpty());
  add_files(changes, "app/.venv/bin", 10);
  add_files(changes, "app/.venv/lib", 95);
  add_files(changes, "old/out/a", 60);
  add_files(changes, "old/out/b", 60);
  EXPECT_THAT(leftover_folders(changes), ElementsAre("app/.venv", "old/out"));
}

}  // namespace
}  // namespace troupe::layers
