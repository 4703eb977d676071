#include "drivers/sandbox/toolchains.hpp"

#include <gmock/gmock.h>

#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

class Toolchains : public ScratchProject {
 protected:
  void program(const std::string& name, const std::string& text = "") {
    write(name, text);
    fs::permissions(root / name, fs::perms::owner_all);
  }

  void link(const std::string& name, const std::string& target) {
    fs::create_directories((root / name).parent_path());
    fs::create_symlink(root / target, root / name);
  }

  void search(std::initializer_list<const char*> folders,
              const std::string& executable = "/bin/sh") {
    std::string path = "/usr/bin:.";
    for (const char* folder : folders) {
      path += ':' + (root / folder).string();
    }
    mounts = toolchain_mounts(path, root / executable, root / "workspace");
  }

  void expect(std::initializer_list<const char*> shown, std::initializer_list<const char*> hidden) {
    for (const char* name : shown) {
      EXPECT_TRUE(is_covered(root / name, mounts)) << name;
    }
    for (const char* name : hidden) {
      write(name, "a secret");
      EXPECT_FALSE(is_covered(root / name, mounts)) << name;
    }
  }

  ScopedVariable home{"HOME", root};
  ScopedVariable rustup{"RUSTUP_HOME", ""};
  std::vector<SandboxMount> mounts;
};

TEST_F(Toolchains, VersionManagersAreShownWithoutTheirCredentials) {
  for (const char* file :
       {".nvm/v22/bin/node", ".nvm/v22/lib/npm.js", ".nvm/v22/etc/npmrc", ".pyenv/shims/python",
        ".pyenv/versions/3/bin/python", ".cargo/bin/rustup", ".rustup/toolchains/stable/cargo",
        "conda/bin/conda", "conda/conda-meta/history", "conda/lib/libz.so"}) {
    program(file);
  }
  search({".nvm/v22/bin", ".pyenv/shims", ".cargo/bin", "conda/bin"});
  expect({".nvm/v22/lib/npm.js", ".pyenv/versions/3", ".rustup/toolchains/stable", "conda/lib"},
         {".nvm/v22/etc/npmrc", ".cargo/credentials.toml", "conda/.condarc", ".npmrc"});
}

TEST_F(Toolchains, SettingsInsideAFolderThatIsShownAreOmitted) {
  const auto settings = {".pyenv/versions/3/pip.conf",
                         ".pyenv/versions/3/envs/app/pip.conf",
                         ".pyenv/versions/conda/.condarc",
                         ".pyenv/versions/conda/condarc.d/channels.yml",
                         ".rbenv/versions/3/etc/gemrc",
                         "mise/installs/node/22/etc/npmrc",
                         "mise/installs/maven/3/apache-maven-3/conf/settings.xml",
                         "mise/installs/gradle/8/gradle-8/init.d/mirror.gradle",
                         "mise/installs/golang/1/go/go.env",
                         "mise/installs/rust/1/credentials.toml",
                         "node/lib/node_modules/npm/npmrc",
                         "go/go.env",
                         "tools/.npmrc"};
  for (const char* file : settings) {
    write(file, "token=secret");
  }
  for (const char* file : {".pyenv/shims/python", ".rbenv/shims/ruby", "mise/shims/node",
                           "mise/installs/rust/1/bin/cargo", "node/bin/node", "go/bin/go",
                           "go/pkg/tool/link", "tools/config", "tools/.env/bin/python"}) {
    program(file);
  }
  search({".pyenv/shims", ".rbenv/shims", "mise/shims", "node/bin", "go/bin", "tools"},
         "go/bin/go");
  expect({".pyenv/versions/3/bin", "node/lib/node_modules/npm/bin", "tools/config", "tools/.env"},
         settings);
}

TEST_F(Toolchains, SettingsStayAsLongAsTheyAreAsTheToolchainCame) {
  for (const char* file : {"go/bin/go", "go/pkg/tool/link", "node/bin/node", "old/bin/node"}) {
    program(file);
  }
  write("go/go.env", "# Defaults.\n\nGOPROXY=https://proxy.golang.org,direct\nGOTOOLCHAIN=auto\n");
  write("node/lib/node_modules/npm/npmrc", "prefix = /usr/local\n");
  write("old/lib/node_modules/npm/npmrc", "prefix = /usr/local\n; _authToken=secret\n");
  search({"go/bin", "node/bin", "old/bin"});
  expect({"go/go.env", "node/lib/node_modules/npm/npmrc"}, {"old/lib/node_modules/npm/npmrc"});
}

TEST_F(Toolchains, AFolderOnPathNeverBringsTheHomeAlong) {
  for (const char* file : {"bin/tool", "lib/diary", ".local/bin/tool",
                           ".local/share/keyrings/login", "project/bin/tool"}) {
    program(file);
  }
  link("bin/everything", "");
  link("bin/key", ".ssh/id");
  write(".ssh/id", "a secret");
  search({"", "..", "bin", ".local/bin", "project/bin"});
  expect({"bin/tool", ".local/bin/tool", "project/bin/tool"},
         {"lib/diary", ".local/share/keyrings/login", "project/.env", ".ssh/id"});
}

TEST_F(Toolchains, LinksAndInterpretersLeadToTheirInstallations) {
  program("apps/node_modules/agent/cli.js", "#!" + (root / "python/bin/python").string() + " -u\n");
  program("apps/node_modules/dependency/index.js");
  program("python/bin/python");
  program("python/lib/os.py");
  program("tools/lint/bin/lint");
  link("bin/lint", "tools/lint/bin/lint");
  link("elsewhere/agent", "apps/node_modules/agent/cli.js");
  search({"bin"}, "elsewhere/agent");
  expect({"elsewhere/agent", "apps/node_modules/dependency", "python/lib", "tools/lint/bin"},
         {"apps/.npmrc", "elsewhere/notes"});
}

TEST_F(Toolchains, ASecretIsLeftOutOfTheFolderThatHoldsIt) {
  program("tools/run");
  program("tools/keys/public");
  write("tools/keys/private", "a secret");
  search({"tools"});
  leave_out(root / "tools/keys/private", mounts);
  expect({"tools/run", "tools/keys/public"}, {"tools/keys/private"});
}

TEST_F(Toolchains, ALinkOnTheWayIsShownWhereItIs) {
  program("real/run");
  link("alias", "real");
  search({}, "alias/run");
  EXPECT_THAT(mounts, testing::Contains(testing::FieldsAre(SandboxMount::Kind::link, root / "alias",
                                                           root / "real", "", "")));
}

TEST_F(Toolchains, NothingInTheWorkspaceDecidesAMount) {
  for (const char* file : {"a/bin/tool", "b/bin/tool", "c/bin/tool", "d/bin/tool", "e/lib/x",
                           "f/bin/tool", "workspace/real/bin/tool"}) {
    program(file);
  }
  link("workspace/.venv/bin/python", "a/bin/tool");
  link("workspace/folder", "b/bin");
  link("workspace/hop", "c/bin/tool");
  link("own/through", "workspace/hop");
  link("own/direct", "f/bin/tool");
  link("own/into", "workspace/real/bin/tool");
  link("workspace/real/lib", "e/lib");
  program("workspace/script", "#!" + (root / "d/bin/tool").string());
  for (const char* executable : {"workspace/script", "workspace/hop"}) {
    search({"workspace/.venv/bin", "workspace/folder", "own"}, executable);
    expect({"own/direct", "f/bin/tool"}, {"a/bin/x", "b/bin/x", "c/bin/x", "d/bin/x", "e/lib/y"});
  }
}

TEST_F(Toolchains, AKnownHomeFollowsItsVariableButIsNeverTheUsersWholeHome) {
  program("moved/candidates/java/21/bin/java");
  const ScopedVariable sdkman("SDKMAN_DIR", root / "moved");
  const ScopedVariable uv("UV_PYTHON_INSTALL_DIR", root);
  search({"absent"});
  expect({"moved/candidates/java/21/bin/java"}, {"moved/etc/config", "diary"});
}

TEST(SystemMounts, LeaveOutWhatHoldsSecrets) {
  EXPECT_TRUE(is_covered("/usr/bin/env", system_mounts()));
  for (const char* path : {"/etc/shadow", "/etc/ssh", "/etc/ssl/private", "/etc/environment",
                           "/var", "/run", "/root", "/home"}) {
    EXPECT_FALSE(is_covered(path, system_mounts())) << path;
  }
}

}  // namespace
}  // namespace troupe
