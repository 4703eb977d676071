#include "app/setup/trial.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/sandbox/container.hpp"
#include "drivers/sandbox/layout.hpp"
#include "drivers/sandbox/toolchains.hpp"

namespace troupe::setup {
namespace {

namespace fs = std::filesystem;
using Kind = SandboxMount::Kind;

constexpr auto timeout = std::chrono::seconds(60);

SandboxLayout layout_for(const Checkup& checkup, const Trial& trial, const std::string& path,
                         const fs::path& scratch) {
  const auto& config = checkup.config;
  const auto& program = trial.argv.front();
  auto wanted = checkup.image ? mounts_for_image(program, checkup.host.helpers, config.root)
                              : toolchain_mounts(path, program);
  for (const auto& shown : trial.shown) {
    show_path(shown, wanted);
  }
  auto mounts = checkup.image ? std::vector<SandboxMount>() : system_mounts();
  std::ranges::move(without_covered(std::move(wanted), mounts), std::back_inserter(mounts));
  mounts.push_back({Kind::writable, "/tmp", scratch});
  mounts.push_back({Kind::hidden, config.state});
  for (const auto& secret : config.secret_files) {
    std::error_code absent;
    if (const auto file = fs::canonical(secret, absent); !absent) {
      mounts.push_back({Kind::read_only, file, "/dev/null"});
    }
  }
  return {.mounts = std::move(mounts), .cwd = trial.cwd};
}

Program program_for(const Checkup& checkup, const Trial& trial, const std::string& scratch) {
  const auto path = env_value("PATH").value_or("/usr/bin:/bin");
  if (!trial.sandboxed) {
    return {.argv = trial.argv, .env = {"PATH=" + path, "HOME=" + scratch}, .cwd = trial.cwd};
  }
  auto argv = bubblewrap_options(layout_for(checkup, trial, path, scratch));
  argv.insert(argv.begin(), checkup.bubblewrap.value());
  argv.emplace_back("--");
  argv.insert(argv.end(), trial.argv.begin(), trial.argv.end());
  return {.argv = std::move(argv), .env = {"PATH=" + path, "HOME=/tmp"}, .cwd = "/"};
}

Result<Captured> run_in_image(const Checkup& checkup, const Trial& trial, const fs::path& scratch) {
  const Container container{checkup.image.value(), "troupe-" + scratch.filename().string()};
  const auto program = podman_run(container, layout_for(checkup, trial, "", scratch),
                                  {.argv = trial.argv, .env = {"HOME=/tmp"}});
  auto captured = capture(program, timeout, trial.input);
  if (!captured) {
    // The container would outlive Podman.
    static_cast<void>(remove_container(checkup.host, container.name));
  }
  return captured;
}

}  // namespace

Result<Captured> run_trial(const Checkup& checkup, const Trial& trial) {
  auto scratch = (checkup.config.state / "trial-XXXXXX").string();
  if (::mkdtemp(scratch.data()) == nullptr) {
    return system_failure("make a folder in " + checkup.config.state.string());
  }
  auto captured = checkup.image
                      ? run_in_image(checkup, trial, scratch)
                      : capture(program_for(checkup, trial, scratch), timeout, trial.input);
  static_cast<void>(remove_tree(scratch));
  return captured;
}

}  // namespace troupe::setup
