#include "helpers/runner/when_command.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/posix/process_tree.hpp"
#include "drivers/posix/signals.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_when_output = 1UL << 20;
constexpr std::size_t max_when_errors = 500;

class WhenCommand {
 public:
  explicit WhenCommand(const SecretMask& mask) : output_mask_(mask), error_mask_(mask) {}

  // Returns the shell's wait status.
  Result<int> run(const Program& shell) {
    if (const auto started = start(shell); !started) {
      return failure_of(started);
    }
    std::optional<int> status;
    while (!status) {
      std::array<pollfd, 3> fds{{{.fd = child_signals_.get(), .events = POLLIN},
                                 {.fd = output_pipe_.get(), .events = POLLIN},
                                 {.fd = error_pipe_.get(), .events = POLLIN}}};
      ::poll(fds.data(), fds.size(), -1);
      read_pipes();
      status = reap();
    }
    kill_descendants();  // One that outlived the command could call the model once that is allowed.
    while (read_pipes()) {
    }
    keep(output_mask_.finish(), error_mask_.finish());
    return *status;
  }

  [[nodiscard]] std::string output() const {
    return is_cut_ ? output_ + "\n[Troupe cut this output after its first 1 MiB.]\n" : output_;
  }

  [[nodiscard]] std::string last_errors() const {
    return errors_.substr(0, errors_.find_last_not_of(" \n") + 1);
  }

 private:
  Result<Done> start(const Program& shell) {
    child_signals_ = signal_descriptor({SIGCHLD});
    // The runner's own standard input may be the worker's prompt, which must stay unread.
    const Fd input(::open("/dev/null", O_RDONLY | O_CLOEXEC));
    auto output = make_pipe();
    auto errors = make_pipe();
    if (!child_signals_ || !input || !output || !errors) {
      return system_failure("make the command's pipes");
    }
    output_pipe_ = std::move(output->reader);
    error_pipe_ = std::move(errors->reader);
    make_nonblocking(output_pipe_);
    make_nonblocking(error_pipe_);
    return start_tied_child(shell, {input.get(), output->writer.get(), errors->writer.get()})
        .map([this](pid_t pid) {
          shell_ = pid;
          return Done{};
        });
  }

  std::optional<int> reap() {
    read_chunk(child_signals_);
    int status = 0;
    for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (pid == shell_) {
        return status;
      }
    }
    return std::nullopt;
  }

  // Returns whether there was anything to read.
  bool read_pipes() {
    const auto output = read_chunk(output_pipe_);
    const auto errors = read_chunk(error_pipe_);
    if (output.empty() && errors.empty()) {
      return false;
    }
    write_all(runner_fd::report, "\n");
    write_all(STDERR_FILENO, errors);
    // The text is masked before it is cut, since the cut could leave half a secret.
    keep(is_cut_ ? "" : output_mask_.feed(output), error_mask_.feed(errors));
    return true;
  }

  void keep(const std::string& output, const std::string& errors) {
    const auto room = max_when_output - output_.size();
    output_.append(output, 0, room);
    is_cut_ = is_cut_ || output.size() > room;
    errors_ += errors;
    errors_.erase(0, errors_.size() - std::min(errors_.size(), max_when_errors));
  }

  SecretMask output_mask_;
  SecretMask error_mask_;
  pid_t shell_ = 0;
  Fd child_signals_;
  Fd output_pipe_;
  Fd error_pipe_;
  std::string output_;
  bool is_cut_ = false;
  std::string errors_;
};

}  // namespace

std::optional<WhenStop> run_when_command(const WhenPlan& order, const std::vector<std::string>& env,
                                         const SecretMask& mask) {
  WhenCommand command(mask);
  const auto status =
      command.run({.argv = {"/bin/sh", "-c", order.command}, .env = env, .cwd = order.workspace});
  if (!status) {
    return WhenStop{.errors = status.error().message};
  }
  if (WIFSIGNALED(*status)) {
    return WhenStop{.signal = WTERMSIG(*status), .errors = command.last_errors()};
  }
  if (WEXITSTATUS(*status) != 0) {
    return WhenStop{.exit_code = WEXITSTATUS(*status), .errors = command.last_errors()};
  }
  if (const auto written = write_file(order.output, command.output()); !written) {
    return WhenStop{.errors = written.error().message};
  }
  return std::nullopt;
}

}  // namespace troupe
