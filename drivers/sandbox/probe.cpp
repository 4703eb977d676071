#include "drivers/sandbox/probe.hpp"

#include <algorithm>
#include <cstdlib>

#include "drivers/posix/capture.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/sandbox/layout.hpp"

namespace troupe {
namespace fs = std::filesystem;

namespace {

// The error is bubblewrap's message.
tl::expected<Done, std::string> try_sandbox(const fs::path& bubblewrap,
                                            std::vector<SandboxMount> mounts, const char* script) {
  std::ranges::copy(system_mounts(), std::back_inserter(mounts));
  Program program{.argv = bubblewrap_options({std::move(mounts)}), .cwd = "/"};
  program.argv.insert(program.argv.begin(), bubblewrap);
  program.argv.insert(program.argv.end(), {"--", "/bin/sh", "-c", script});
  const auto ran = capture(program, std::chrono::seconds(20));
  if (ran && ran->exit_code == 0) {
    return Done{};
  }
  return tl::make_unexpected(ran ? ran->errors : ran.error().message);
}

// The probe replaces a folder, which needs extended attributes. The mount alone succeeds without
// them.
bool has_overlays(const fs::path& bubblewrap, const fs::path& state) {
  auto name = (state / "probe-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) {
    return false;
  }
  const fs::path folder = name;
  bool works = true;
  for (const char* part : {"lower", "lower/old", "upper", "work"}) {
    works = works && make_folder(folder / part);
  }
  works = works && try_sandbox(bubblewrap,
                               {{SandboxMount::Kind::overlay, "/probe", folder / "lower",
                                 folder / "upper", folder / "work"}},
                               "rmdir /probe/old && mkdir /probe/old");
  static_cast<void>(remove_tree(folder));
  return works;
}

}  // namespace

Checked<SandboxSupport> probe_sandbox(const Host& host, const fs::path& state) {
  const std::string way_out =
      ". To run jobs without a sandbox, with all of your rights, set `sandbox: none`";
  const auto bubblewrap = host.find_executable("bwrap", "/");
  if (!bubblewrap) {
    return refuse(Reason::sandbox_unavailable,
                  "bwrap is not on the node's PATH; install the package bubblewrap" + way_out);
  }
  if (has_overlays(*bubblewrap, state)) {
    return SandboxSupport{*bubblewrap, true};
  }
  if (const auto plain = try_sandbox(*bubblewrap, {}, ":"); !plain) {
    return refuse(Reason::sandbox_unavailable,
                  "the sandbox cannot start (" + plain.error() +
                      "); it needs user namespaces, so check sysctl user.max_user_namespaces, on "
                      "Ubuntu kernel.apparmor_restrict_unprivileged_userns, and in a container "
                      "its seccomp profile" +
                      way_out);
  }
  return SandboxSupport{*bubblewrap, false};
}

}  // namespace troupe
