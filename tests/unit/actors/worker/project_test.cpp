#include <map>

#include <gmock/gmock.h>

#include "actors/worker/project/file_kinds.hpp"
#include "actors/worker/project/recipes.hpp"
#include "drivers/secrets/encoded_secrets.hpp"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Texts = std::map<std::string, std::string>;

constexpr const char* with_tests = R"({"scripts": {"test": "node run.js"}})";

ProjectFiles project_of(const Texts& texts) {
  ProjectFiles files{.read = [texts](const std::string& path) { return texts.at(path); }};
  for (const auto& [path, text] : texts) {
    files.paths.insert(path);
  }
  return files;
}

TEST(Recipes, EachLockFileHasItsCommands) {
  struct Case {
    Texts files;
    const char* setup;
    const char* check;
  };
  for (const auto& [files, setup, check] : std::vector<Case>{
           {{{"package-lock.json", ""}, {"package.json", with_tests}}, "npm ci", "npm test"},
           {{{"pnpm-lock.yaml", ""}, {"package.json", with_tests}}, "pnpm install", "pnpm test"},
           {{{"pnpm-lock.yaml", ""},
             {"package.json", R"({"scripts": {"prepare": "tsc", "test": "node dist"}})"}},
            "pnpm install",
            "pnpm run prepare && pnpm test"},
           {{{"yarn.lock", "# v1"}, {"package.json", with_tests}},
            "--frozen-lockfile",
            "yarn test"},
           {{{"yarn.lock", "__metadata:"}, {"package.json", with_tests}},
            "--immutable",
            "yarn test"},
           {{{"uv.lock", "pytest"}, {"requirements.txt", ""}},
            "uv sync",
            "--no-sync python -m pytest"},
           {{{"poetry.lock", ""}, {"tests/test_a.py", ""}},
            "poetry install",
            "poetry run python -m unittest discover -s tests/"},
           {{{"requirements.txt", ""}, {"requirements-dev.txt", "pytest"}},
            "-r requirements.txt -r requirements-dev.txt",
            ".venv/bin/python -m pytest"},
           {{{"Cargo.lock", ""}, {"Cargo.toml", ""}}, "cargo fetch", "cargo test"},
           {{{"go.sum", ""}, {"go.mod", ""}}, "go mod download", "go test"},
           {{{"pom.xml", ""}, {"mvnw", ""}}, "sh mvnw -B test", "sh mvnw -B test"},
           {{{"build.gradle.kts", ""}}, "testClasses", "gradle --no-daemon test"},
           {{{"Gemfile.lock", ""}, {".rspec", ""}}, "bundle install", "rspec"},
           {{{"go.sum", ""}, {"go.mod", ""}, {"uv.lock", ""}, {"test_a.py", ""}},
            "--frozen && go mod",
            "discover && go test"}}) {
    EXPECT_THAT(setup_command("auto", project_of(files)).shell, HasSubstr(setup));
    EXPECT_THAT(check_command("auto", project_of(files)).shell, HasSubstr(check));
  }
}

TEST(Recipes, AProjectWithoutThemHasNoCommand) {
  for (const char* manifest :
       {"", "[]", R"({"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}})"}) {
    const auto files = project_of({{"package.json", manifest}, {"docs/yarn.lock", ""}});
    EXPECT_EQ(setup_command("auto", files).shell, "");
    EXPECT_EQ(check_command("auto", files).shell, "");
  }
}

TEST(Recipes, AScriptOutranksLockFilesAndAWrittenCommandOutranksBoth) {
  const auto files = project_of({{".troupe/setup", "#! /usr/bin/env bash\n./tools/get"},
                                 {".troupe/check", "make"},
                                 {"tools/get", ""},
                                 {"uv.lock", ""}});
  const auto setup = setup_command("auto", files);
  EXPECT_EQ(setup.shell, "/usr/bin/env bash .troupe/setup");
  EXPECT_THAT(setup.named_files, ElementsAre(".troupe/setup", "tools/get"));
  EXPECT_EQ(check_command("auto", files).shell, "sh -e .troupe/check");
  EXPECT_EQ(setup_command("make deps", files).shell, "make deps");
}

TEST(FileKinds, KeyFiles) {
  const ProjectCommand setup{.named_files = {"tools/get"}};
  for (const char* path :
       {"package.json", "web/app/yarn.lock", "requirements/dev.txt", "a.gemspec", "tools/get"}) {
    EXPECT_TRUE(is_key_file(path, {}, setup)) << path;
  }
  EXPECT_FALSE(is_key_file("src/package.js", {}, setup));
  EXPECT_TRUE(is_key_file("deep/deps.edn", {"*.edn"}, setup));
  EXPECT_FALSE(is_key_file("package.json", {"*.edn"}, setup));
}

TEST(FileKinds, TestFiles) {
  for (const char* path : {"test.js", "a/b.test.ts", "tests/data/x.json", "pkg/x_test.go",
                           "test_a.py", "src/test/java/A.java", "FooTest.kt", "a_spec.rb"}) {
    EXPECT_TRUE(is_test_file(path, {})) << path;
  }
  for (const char* path : {"latest.js", "src/contest.py", "testing/tools.py", "inspect.rb"}) {
    EXPECT_FALSE(is_test_file(path, {})) << path;
  }
  EXPECT_TRUE(is_test_file("t/basic.t", {"t"}));
  EXPECT_FALSE(is_test_file("test.js", {"t"}));
}

TEST(FileKinds, AChangeNamesDeletedTestsAndWhatTheCheckRuns) {
  const auto check =
      check_command("auto", project_of({{"package.json", with_tests}, {"run.js", ""}}));
  const auto change = describe_change(
      {{"run.js", "package.json", "package-lock.json"}, {"test/old.js"}}, {}, check);
  EXPECT_FALSE(change.has_tests);
  EXPECT_THAT(change.deleted_tests, ElementsAre("test/old.js"));
  EXPECT_THAT(change.check_files, ElementsAre("package.json", "run.js"));
  EXPECT_FALSE(describe_change({.deleted = {"test/old.js"}}, {}, check).is_empty());
}

TEST(EncodedSecrets, ASecretIsFoundAtEveryPlaceInBase64AndInAUrl) {
  const auto forms = with_base64_forms({"Bearer s3cr?t>>t/ken", "short"});
  for (const char* text :
       {"s3cr?t>>t/ken", "czNjcj90Pj50L2tlbg==", "dXMzY3I/dD4+dC9rZW4K", "dTpzM2NyP3Q+PnQva2Vu",
        "dTpzM2NyP3Q-PnQva2Vu", "czNjcj90\r\nPj50L2tlbg==", "?t=s3cr%3ft%3E%3Et/ken",
        "dXMzY3I%2FdD4%2BdC9rZW4K"}) {
    EXPECT_TRUE(holds_encoded(text, forms)) << text;
  }
  EXPECT_FALSE(holds_encoded("short s3cr?t>>t/ke 100% %4", forms));
}

}  // namespace
}  // namespace troupe
