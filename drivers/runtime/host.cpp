#include "drivers/runtime/host.hpp"

#include <sstream>
#include <system_error>

#include <sys/utsname.h>
#include <unistd.h>

#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"

namespace troupe {
namespace fs = std::filesystem;

namespace {

bool is_executable(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && ::access(file.c_str(), X_OK) == 0;
}

}  // namespace

std::optional<fs::path> Host::find_executable(const std::string& executable,
                                              const fs::path& base) const {
  if (executable.find('/') != std::string::npos) {
    return is_executable(base / executable) ? std::optional(base / executable) : std::nullopt;
  }
  if (is_executable(helpers / executable)) {
    return helpers / executable;
  }
  std::istringstream folders(env_value("PATH").value_or("/usr/local/bin:/usr/bin:/bin"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (folder.starts_with('/') && is_executable(fs::path(folder) / executable)) {
      return fs::path(folder) / executable;
    }
  }
  return std::nullopt;
}

Result<Host> this_host() {
  constexpr std::size_t uuid_length = 36;
  const auto boot_id = read_regular_file("/proc/sys/kernel/random/boot_id", uuid_length);
  std::error_code error;
  const auto program = fs::read_symlink("/proc/self/exe", error);
  utsname system{};
  if (!boot_id || error || ::uname(&system) != 0) {
    return system_failure("read /proc");
  }
  Host host{.name = system.nodename,
            .boot_id = *boot_id,
            .program = program,
            .helpers = program.parent_path().parent_path() / "libexec"};
  if (!is_executable(host.keeper())) {
    return fail(Fault::internal,
                host.keeper().string() + " is missing; keep Troupe's bin and libexec side by side");
  }
  return host;
}

}  // namespace troupe
