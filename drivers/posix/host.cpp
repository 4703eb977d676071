#include "drivers/posix/host.hpp"

#include <system_error>

#include <sys/utsname.h>

#include "drivers/posix/executables.hpp"
#include "drivers/posix/files.hpp"

namespace troupe {
namespace fs = std::filesystem;

std::optional<fs::path> Host::find_executable(const std::string& executable,
                                              const fs::path& base) const {
  if (executable.find('/') != std::string::npos) {
    return is_executable(base / executable) ? std::optional(base / executable) : std::nullopt;
  }
  if (is_executable(helpers / executable)) {
    return helpers / executable;
  }
  return find_on_path(executable);
}

fs::path Host::executable_in_image(const std::string& executable, const fs::path& base) const {
  if (executable.find('/') != std::string::npos) {
    return base / executable;
  }
  return is_executable(helpers / executable) ? helpers / executable : fs::path(executable);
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
            .helpers = program.parent_path().parent_path() / "libexec/troupe"};
  if (!is_executable(host.keeper())) {
    return fail(Fault::internal,
                host.keeper().string() + " is missing; keep Troupe's bin and libexec side by side");
  }
  return host;
}

}  // namespace troupe
