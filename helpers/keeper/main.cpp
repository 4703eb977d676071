#include <csignal>
#include <limits>

#include <fcntl.h>
#include <unistd.h>

#include "helpers/keeper/keeper.hpp"

int main() {
  using namespace troupe;
  // An ignored SIGCHLD is inherited, and would have the kernel discard the worker's status.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));

  auto plan = decode_plan(read_up_to(keeper_fd::plan, std::numeric_limits<std::size_t>::max()));
  if (!plan) {
    write_all(STDERR_FILENO, "troupe-keeper got no plan; only a Troupe node can start it");
    return 2;
  }
  Keeper keeper(std::move(*plan));
  if (const auto begun = keeper.begin(); !begun) {
    write_all(STDERR_FILENO, begun.error().message);
    return 1;
  }
  // Letting go of these tells the node that the attempt has begun.
  const Fd null(::open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    ::dup2(null.get(), fd);
  }
  keeper.run_to_end();
  return 0;
}
