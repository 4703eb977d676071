#include "actors/worker/project/file_kinds.hpp"

#include <algorithm>
#include <array>

#include <fnmatch.h>

#include "drivers/workspace/change_policy.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_named_files = 100;

// These say both which packages a project needs and how its tests are run.
constexpr auto manifest_names = std::to_array<const char*>(
    {"package.json", ".npmrc", "pyproject.toml", "setup.py", "setup.cfg", "Cargo.toml", "go.mod",
     "go.work", "pom.xml", "build.gradle*", "settings.gradle*", "gradle.properties", "Gemfile",
     "composer.json"});

constexpr auto lock_file_names = std::to_array<const char*>({"package-lock.json",
                                                             "npm-shrinkwrap.json",
                                                             "pnpm-lock.yaml",
                                                             "pnpm-workspace.yaml",
                                                             "yarn.lock",
                                                             ".yarnrc*",
                                                             "bun.lock*",
                                                             ".nvmrc",
                                                             ".node-version",
                                                             "uv.lock",
                                                             "uv.toml",
                                                             "poetry.lock",
                                                             "Pipfile*",
                                                             "requirements*.txt",
                                                             "dev-requirements.txt",
                                                             "test-requirements.txt",
                                                             "constraints*.txt",
                                                             ".python-version",
                                                             "Cargo.lock",
                                                             "rust-toolchain*",
                                                             "go.sum",
                                                             "gradle.lockfile",
                                                             "libs.versions.toml",
                                                             "gradle-wrapper.properties",
                                                             "maven-wrapper.properties",
                                                             "Gemfile.lock",
                                                             "*.gemspec",
                                                             ".ruby-version",
                                                             "composer.lock",
                                                             ".tool-versions",
                                                             "mise.toml"});

constexpr auto runner_setting_names =
    std::to_array<const char*>({"Makefile",       "GNUmakefile",
                                "justfile",       "Rakefile",
                                "CMakeLists.txt", "build.rs",
                                "pytest.ini",     "tox.ini",
                                "noxfile.py",     "conftest.py",
                                "jest.config.*",  "vitest.config.*",
                                "vite.config.*",  "playwright.config.*",
                                "ava.config.*",   ".mocharc*",
                                ".rspec",         "phpunit.xml*",
                                "mvnw",           "gradlew"});

constexpr auto test_folder_names =
    std::to_array<const char*>({"test", "tests", "Tests", "__tests__", "__snapshots__", "__mocks__",
                                "spec", "testdata", "e2e"});

constexpr auto test_file_names = std::to_array<const char*>(
    {"test.*", "tests.*", "test[-_]*", "*[-_.]test.*", "*[-_.]tests.*", "*[-_.]spec.*",
     "*.test-d.ts", "*Test.*", "*Tests.*", "conftest.py"});

// This runs for each file of a repository, and most names differ in their first letter.
bool has_name_in(const auto& names, const std::string& path) {
  const char* const name = path.c_str() + (path.rfind('/') + 1);
  return std::ranges::any_of(names, [&](const char* pattern) {
    return (*pattern == '*' || *pattern == *name) && ::fnmatch(pattern, name, 0) == 0;
  });
}

// A pattern without a slash also names files in subfolders, as it does for git.
bool is_listed_in(const std::vector<std::string>& patterns, const std::string& path) {
  return layers::is_named_by(path, patterns) ||
         layers::is_named_by(layers::leaf_of(path), patterns);
}

void list_file(const std::string& path, std::vector<std::string>& list) {
  if (list.size() < max_named_files) {
    list.push_back(path);
  }
}

}  // namespace

bool is_key_file(const std::string& path, const std::vector<std::string>& patterns,
                 const ProjectCommand& setup) {
  if (!patterns.empty()) {
    return is_listed_in(patterns, path);
  }
  return has_name_in(manifest_names, path) || has_name_in(lock_file_names, path) ||
         setup.named_files.contains(path) ||
         (path.starts_with("requirements/") && path.ends_with(".txt"));
}

bool is_test_file(const std::string& path, const std::vector<std::string>& patterns) {
  if (!patterns.empty()) {
    return is_listed_in(patterns, path);
  }
  return has_name_in(test_file_names, path) ||
         layers::at_or_above(layers::parent_of(path), [](const std::string& folder) {
           return has_name_in(test_folder_names, folder);
         });
}

CheckedChange describe_change(const ChangedFiles& files,
                              const std::vector<std::string>& test_patterns,
                              const ProjectCommand& check) {
  CheckedChange change;
  auto paths = files.written;
  paths.insert(files.deleted.begin(), files.deleted.end());
  for (const auto& path : paths) {
    if (!is_test_file(path, test_patterns)) {
      change.has_other_files = true;
    } else if (files.deleted.contains(path)) {
      list_file(path, change.deleted_tests);
    } else {
      change.has_tests = true;
    }
    if (has_name_in(manifest_names, path) || has_name_in(runner_setting_names, path) ||
        check.named_files.contains(path)) {
      list_file(path, change.check_files);
    }
  }
  return change;
}

}  // namespace troupe
