#include "tests/integration/workspace/layer_fixture.hpp"

#include <csignal>
#include <cstdlib>
#include <thread>

#include <sys/stat.h>
#include <sys/wait.h>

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

const std::string varied_files = R"sh(
  mkdir -p gone/deep to_file to_link again
  for f in edit mode drop to_folder file_to_link gone/deep/f to_file/f to_link/f again/f; do
    echo "$f" >$f
  done
  ln -s edit link; ln -s again link_to_folder; printf 'a\0b' >binary; touch empty
)sh";

const std::string varied_edits = R"sh(
  echo more >>edit; chmod +x mode; printf 'c\0d' >binary
  rm -r drop empty gone to_folder to_file to_link again file_to_link link link_to_folder
  mkdir -p to_folder again new/deep link_to_folder
  for f in to_folder/f to_file again/g new/deep/f link_to_folder/f ./-dash 'a "b"' \
           "$(printf 'line\nbreak')" "$(printf 'bad\377')"; do printf new >"$f"; done
  ln -s /etc to_link; ln -s edit file_to_link; ln -s mode link; touch new/empty
)sh";

bool kill_after(std::chrono::microseconds delay, const std::function<void()>& call) {
  const pid_t child = ::fork();
  if (child == 0) {
    call();
    ::_exit(0);
  }
  std::this_thread::sleep_for(delay);
  ::kill(child, SIGKILL);
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFEXITED(status);
}

std::string written_by(const std::function<Result<Done>(int)>& write) {
  const auto file = value_of(memory_file(""));
  value_of(write(file.get()));
  ::lseek(file.get(), 0, SEEK_SET);
  return read_up_to(file.get(), SIZE_MAX);
}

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
             .cache = root / "cache/copy",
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
  layout.mounts.insert(layout.mounts.end(), workspace.mounts.begin(), workspace.mounts.end());
  auto argv = bubblewrap_options(layout);
  argv.insert(argv.begin(), request.bubblewrap);
  for (const auto& [name, value] : workspace.env) {
    argv.insert(argv.end(), {"--setenv", name, value});
  }
  argv.emplace_back("--");
  return shell(argv, script, "/");
}

void Layer::create() { workspace = value_of(create_layer(request)); }

std::string Layer::run(const std::string& script) {
  create();
  return job(script);
}

void Layer::descend(Purpose purpose) {
  request.base = request.layer;
  request.layer += "-heir";
  request.purpose = purpose;
}

std::string Layer::run_next(const std::string& script, Purpose purpose) {
  descend(purpose);
  return run(script);
}

void Layer::switch_mode() {
  request.overlays =
      !request.overlays && user("bwrap --help").find("--overlay") != std::string::npos;
}

Changes Layer::settle(ChangeIntent intent) const {
  return value_of(settle_layer(request.layer, intent));
}

std::string Layer::diff() const {
  return written_by([&](int fd) { return write_diff(request.layer, fd); });
}

INSTANTIATE_TEST_SUITE_P(Workspace, Layer, testing::Bool(),
                         [](const auto& mode) { return mode.param ? "overlay" : "copy"; });

}  // namespace troupe
