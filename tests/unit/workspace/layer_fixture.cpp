#include "tests/unit/workspace/layer_fixture.hpp"

#include <cstdlib>

#include <sys/stat.h>

#include "drivers/posix/capture.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/posix/fd.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe {
namespace fs = std::filesystem;

namespace {

template <class T>
T value_of(Result<T> result) {
  if (!result) {
    throw std::runtime_error(result.error().message);
  }
  return std::move(*result);
}

std::string shell(std::vector<std::string> argv, const std::string& script, const fs::path& cwd,
                  const std::string& input = "") {
  argv.insert(argv.end(), {"/bin/sh", "-ec", script});
  const Program program{argv,
                        {"PATH=/usr/bin:/bin", "GIT_DISCOVERY_ACROSS_FILESYSTEM=1",
                         "GIT_AUTHOR_NAME=A", "GIT_AUTHOR_EMAIL=a@example.com",
                         "GIT_COMMITTER_NAME=A", "GIT_COMMITTER_EMAIL=a@example.com"},
                        cwd};
  const auto ran = value_of(capture(program, std::chrono::minutes(2), input));
  if (ran.exit_code != 0) {
    throw std::runtime_error(script + "\nfailed: " + ran.errors + ran.output);
  }
  return ran.output;
}

fs::path program_named(const std::string& name) {
  const auto line = shell({}, "command -v " + name, "/");
  return line.substr(0, line.size() - 1);
}

}  // namespace

const char* const Layer::take_picture =
    "find . -mindepth 1 -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} + | "
    "sort";

void Layer::SetUp() {
  auto name = testing::TempDir() + "troupe-XXXXXX";
  ASSERT_NE(::mkdtemp(name.data()), nullptr);
  ::umask(022);
  root = fs::canonical(name);
  fs::create_directories(root / "home/project");
  ::setenv("HOME", (root / "home").c_str(), 1);
  request = {.folder = root / "home/project",
             .layer = root / "layer",
             .branch = "troupe/run",
             .git = program_named("git"),
             .overlays = GetParam()};
  try {
    request.bubblewrap = program_named("bwrap");
    run(":");
  } catch (const std::runtime_error& error) {
    ASSERT_NE(env_value("CI"), "true") << error.what();
    GTEST_SKIP() << "bubblewrap cannot start: " << error.what();
  }
}

void Layer::TearDown() { EXPECT_TRUE(remove_tree(root)); }

std::string Layer::user(const std::string& script, const std::string& input) const {
  return shell({}, script, fs::exists(request.folder) ? request.folder : root, input);
}

std::string Layer::job(const std::string& script) const {
  SandboxLayout layout{system_mounts(), request.folder};
  layout.mounts.insert(layout.mounts.end(), mounts.begin(), mounts.end());
  auto argv = bubblewrap_options(layout);
  argv.insert(argv.begin(), request.bubblewrap);
  argv.emplace_back("--");
  return shell(argv, script, "/");
}

void Layer::create() { mounts = value_of(create_layer(request)); }

std::string Layer::run(const std::string& script) {
  create();
  return job(script);
}

Changes Layer::settle(ChangeIntent intent) const {
  return value_of(settle_layer(request.layer, intent));
}

std::string Layer::diff() const {
  const auto file = value_of(memory_file(""));
  value_of(write_diff(request.layer, file.get()));
  ::lseek(file.get(), 0, SEEK_SET);
  return read_up_to(file.get(), SIZE_MAX);
}

INSTANTIATE_TEST_SUITE_P(Workspace, Layer, testing::Bool(),
                         [](const auto& mode) { return mode.param ? "overlay" : "copy"; });

}  // namespace troupe
