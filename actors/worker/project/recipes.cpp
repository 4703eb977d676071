#include "actors/worker/project/recipes.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include "drivers/json.hpp"
#include "drivers/json_members.hpp"
#include "messages/run_spec.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

// Either command is empty where the project lacks what it needs.
struct Recipe {
  std::string setup;
  std::string check;
};

std::string npm_script(const ProjectFiles& files, std::string_view name) {
  const auto manifest =
      parse_foreign(files.paths.contains("package.json") ? files.read("package.json") : "");
  return std::string(lenient::text_of(lenient::member(lenient::member(manifest, "scripts"), name)));
}

// `npm init` writes a test script that only fails.
std::string npm_test_script(const ProjectFiles& files) {
  const auto script = npm_script(files, "test");
  return script.find("no test specified") == std::string::npos ? script : "";
}

Recipe for_node(const ProjectFiles& files) {
  const auto& paths = files.paths;
  Recipe recipe{"", "npm test"};
  if (paths.contains("pnpm-lock.yaml")) {
    recipe = {"pnpm install --frozen-lockfile", "pnpm test"};
  } else if (paths.contains("yarn.lock")) {
    const bool is_classic = files.read("yarn.lock").find("__metadata:") == std::string::npos;
    recipe = {is_classic ? "yarn install --frozen-lockfile" : "yarn install --immutable",
              "yarn test"};
  } else if (paths.contains("package-lock.json") || paths.contains("npm-shrinkwrap.json")) {
    recipe.setup = "npm ci --no-audit --no-fund";
  }
  // An install runs `prepare`, so what the set-up built with it is not from the changed sources.
  if (!npm_script(files, "prepare").empty()) {
    recipe.check.insert(0, recipe.check.substr(0, recipe.check.find(' ')) + " run prepare && ");
  }
  return {recipe.setup, npm_test_script(files).empty() ? "" : recipe.check};
}

// unittest looks only into packages, and before Python 3.12 it passes if it finds no test.
std::string unittest_arguments(const ProjectFiles& files) {
  for (const std::string folder : {"tests/", "test/", ""}) {
    const auto is_test = [&](const std::string& path) {
      return path.starts_with(folder) && path.ends_with(".py") &&
             path.substr(path.rfind('/') + 1).starts_with("test");
    };
    if (std::ranges::any_of(files.paths, is_test)) {
      const bool is_found = folder.empty() || files.paths.contains(folder + "__init__.py");
      return " -m unittest discover" + (is_found ? "" : " -s " + folder);
    }
  }
  return "";
}

Recipe for_python(const ProjectFiles& files) {
  const auto tests_with = [&](const std::string& python, const std::string& packages) {
    const auto arguments =
        packages.find("pytest") == std::string::npos ? unittest_arguments(files) : " -m pytest";
    return arguments.empty() ? "" : python + arguments;
  };
  if (files.paths.contains("uv.lock")) {
    return {"uv sync --frozen", tests_with("uv run --no-sync python", files.read("uv.lock"))};
  }
  if (files.paths.contains("poetry.lock")) {
    return {"poetry install --no-interaction",
            tests_with("poetry run python", files.read("poetry.lock"))};
  }
  std::string options;
  std::string packages;
  for (const char* name : {"requirements.txt", "requirements-dev.txt", "requirements-test.txt",
                           "dev-requirements.txt", "test-requirements.txt"}) {
    if (files.paths.contains(name)) {
      options.append(" -r ").append(name);
      packages += files.read(name);
    }
  }
  return options.empty() ? Recipe{}
                         : Recipe{"python3 -m venv .venv && .venv/bin/pip install" + options,
                                  tests_with(".venv/bin/python", packages)};
}

Recipe for_rust(const ProjectFiles& files) {
  return {files.paths.contains("Cargo.lock") ? "cargo fetch --locked" : "",
          files.paths.contains("Cargo.toml") ? "cargo test" : ""};
}

Recipe for_go(const ProjectFiles& files) {
  return {files.paths.contains("go.sum") ? "go mod download" : "",
          files.paths.contains("go.mod") ? "go test ./..." : ""};
}

// Maven and Gradle fetch what runs the tests only when they run them, so the set-up does that too.
Recipe for_java(const ProjectFiles& files) {
  const auto& paths = files.paths;
  if (paths.contains("pom.xml")) {
    const std::string maven = paths.contains("mvnw") ? "sh mvnw -B" : "mvn -B";
    return {fmt::format("{0} test -Dmaven.test.failure.ignore=true && {0} -q clean", maven),
            maven + " test"};
  }
  if (paths.contains("build.gradle") || paths.contains("build.gradle.kts") ||
      paths.contains("settings.gradle") || paths.contains("settings.gradle.kts")) {
    const std::string gradle =
        paths.contains("gradlew") ? "sh gradlew --no-daemon" : "gradle --no-daemon";
    return {fmt::format("{0} testClasses && ({0} test || true) && {0} -q clean", gradle),
            gradle + " test"};
  }
  return {};
}

Recipe for_ruby(const ProjectFiles& files) {
  if (!files.paths.contains("Gemfile.lock")) {
    return {};
  }
  const char* const rake = files.paths.contains("Rakefile") ? "bundle exec rake test" : "";
  return {R"(bundle config set --global path "$HOME/.gems" && bundle install)",
          files.paths.contains(".rspec") ? "bundle exec rspec" : rake};
}

// A project in several languages gets the command of each.
std::string usual_command(const ProjectFiles& files, std::string Recipe::* step) {
  std::vector<std::string> commands;
  for (const auto recipe_for : {for_node, for_python, for_rust, for_go, for_java, for_ruby}) {
    commands.push_back(recipe_for(files).*step);
  }
  std::erase(commands, "");
  return fmt::to_string(fmt::join(commands, " && "));
}

void add_named_files(const std::string& text, const ProjectFiles& files, ProjectCommand& command) {
  std::vector<std::string> words;
  boost::split(words, text, boost::is_any_of(" \t\n;&|()<>=\"'`"));
  for (const auto& word : words) {
    if (auto path = word.substr(word.starts_with("./") ? 2 : 0); files.paths.contains(path)) {
      command.named_files.insert(std::move(path));
    }
  }
}

// The script's interpreter is named here, so that the file need not be executable.
ProjectCommand script_command(const std::string& path, const std::string& text) {
  const auto interpreter = text.starts_with("#!")
                               ? std::string(reading::trim(reading::first_line(text).substr(2)))
                               : "sh -e";
  return {path, reading::is_blank(text) ? "" : interpreter + ' ' + path, text};
}

ProjectCommand project_command(const std::string& run, const std::string& script,
                               std::string Recipe::* step, const ProjectFiles& files) {
  ProjectCommand command{run, run};
  if (run == automatic_command && files.paths.contains(script)) {
    command = script_command(script, files.read(script));
  } else if (run == automatic_command) {
    command.name = command.shell = usual_command(files, step);
  }
  add_named_files(command.shell + '\n' + command.script.value_or(""), files, command);
  return command;
}

}  // namespace

ProjectCommand setup_command(const std::string& run, const ProjectFiles& files) {
  return project_command(run, ".troupe/setup", &Recipe::setup, files);
}

ProjectCommand check_command(const std::string& run, const ProjectFiles& files) {
  auto command = project_command(run, ".troupe/check", &Recipe::check, files);
  add_named_files(npm_test_script(files), files, command);
  return command;
}

}  // namespace troupe
