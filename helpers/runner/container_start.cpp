#include "helpers/runner/container_start.hpp"

#include <cerrno>
#include <csignal>
#include <limits>

#include <fcntl.h>
#include <poll.h>

#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/executables.hpp"

namespace troupe {
namespace {

// The handler checks the pipe itself, since the job can send the signal too. The container ends
// with the runner.
void exit_if_tether_closed(int /*signal*/) {
  const int saved = errno;
  pollfd tether{.fd = runner_fd::tether};
  if (::poll(&tether, 1, 0) > 0) {
    ::_exit(128 + SIGKILL);
  }
  errno = saved;
}

// The runner is no child of the keeper's here, so a pipe has to tell it, whatever it is waiting
// for.
bool hold_tether() {
  const bool held = std::signal(SIGIO, exit_if_tether_closed) != SIG_ERR &&
                    ::fcntl(runner_fd::tether, F_SETOWN, ::getpid()) == 0 &&
                    ::fcntl(runner_fd::tether, F_SETFL, O_ASYNC) == 0;
  if (held) {
    exit_if_tether_closed(SIGIO);
  }
  return held;
}

}  // namespace

Result<Done> start_in_container(Program& worker) {
  if (!hold_tether()) {
    return system_failure("tie the container to its keeper");
  }
  const Fd variables(runner_fd::sandbox_options);
  add_to_environment(read_up_to(variables.get(), std::numeric_limits<std::size_t>::max()),
                     IfSet::replace);
  worker.env = own_environment();
  auto& program = worker.argv.front();
  if (program.find('/') == std::string::npos) {
    const auto found = find_on_path(program);
    if (!found) {
      return fail(Fault::not_found, "the image has no \"" + program +
                                        "\" on its PATH; install it there, or name it in "
                                        "`executable`");
    }
    program = *found;
  }
  return Done{};
}

}  // namespace troupe
