#include "drivers/posix/capture.hpp"

#include <array>
#include <csignal>

#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "drivers/posix/fd.hpp"
#include "drivers/posix/stopping.hpp"

namespace troupe {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t max_errors = 2000;

bool must_yield(const CaptureOptions& options) {
  return options.yields_to_stop && process_is_stopping;
}

// False if a limit was reached first.
bool collect(pid_t pid, Pipe& output, Pipe& errors, Clock::time_point deadline,
             std::size_t max_output, const CaptureOptions& options, Captured& captured) {
  const Fd exited(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  // poll checks descriptors in turn, so the call that first sees the exit may miss late output.
  bool had_exited = false;
  while (Clock::now() < deadline && captured.output.size() <= max_output && !must_yield(options)) {
    std::array<pollfd, 3> fds{{{.fd = output.reader.get(), .events = POLLIN},
                               {.fd = errors.reader.get(), .events = POLLIN},
                               {.fd = exited.get(), .events = POLLIN}}};
    ::poll(fds.data(), fds.size(), 100);
    if (fds[0].revents != 0) {
      captured.output += read_chunk(output.reader);
    } else if (fds[1].revents != 0) {
      captured.errors += read_chunk(errors.reader).substr(0, max_errors - captured.errors.size());
    } else if (had_exited) {
      return true;
    }
    had_exited = fds[2].revents != 0;
  }
  return false;
}

}  // namespace

Result<Captured> capture(const Program& program, Duration patience, std::string_view input,
                         std::size_t max_output, const CaptureOptions& options) {
  const auto source = memory_file(input);
  auto output = make_pipe();
  auto errors = make_pipe();
  if (!source || !output || !errors) {
    return system_failure("start " + program.argv.front());
  }
  std::vector fds{source->get(), output->writer.get(), errors->writer.get()};
  if (options.lock) {
    fds.push_back(*options.lock);
  }
  const auto pid = start_independent(program, fds);
  if (!pid) {
    return failure_of(pid);
  }
  output->writer.close();
  errors->writer.close();
  Captured captured;
  const bool ended =
      collect(*pid, *output, *errors, Clock::now() + patience, max_output, options, captured);
  ::kill(-*pid, SIGKILL);  // Until it is reaped, its pid is nobody else's.
  int status = 0;
  if (::waitpid(*pid, &status, 0) < 0) {
    return system_failure("wait for " + program.argv.front());
  }
  if (!ended && must_yield(options)) {
    return fail(Fault::unavailable, "Troupe is stopping");
  }
  if (!ended) {
    return fail(Fault::conflict, program.argv.front() + " took too long or printed too much");
  }
  captured.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  captured.errors.erase(captured.errors.find_last_not_of('\n') + 1);
  return captured;
}

}  // namespace troupe
