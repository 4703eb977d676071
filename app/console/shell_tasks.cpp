// This file runs `!` and `!!` commands, and lists the paths that complete them.

#include <array>
#include <csignal>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "app/api/exec_client.hpp"
#include "app/console/background_tasks.hpp"
#include "app/text/text.hpp"
#include "drivers/posix/child.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe::console {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto tell_interval = 100ms;
constexpr auto grace = 1s;
constexpr std::size_t max_paths = 1000;

// The user can end a remote command sooner with Esc.
constexpr auto remote_timeout = "1h";

Answer ended_by(std::optional<int> code, std::optional<int> signal, std::string output) {
  if (signal) {
    return {std::move(output), fmt::format("killed by signal {}", *signal), false};
  }
  if (code != 0) {
    return {std::move(output), fmt::format("exit code {}", code.value_or(-1)), false};
  }
  const bool silent = output.empty();
  return {std::move(output), silent ? "no output" : ""};
}

// This keeps more than is shown, so that the model can tell that the start is missing.
void keep(std::string& output, const std::string& chunk) {
  output += chunk;
  if (output.size() > 4 * max_output) {
    output.erase(0, output.size() - 2 * max_output);
  }
}

// Collects output until the shell ends or is to be stopped. Its background processes are not waited
// for.
std::string collect(const BackgroundTask& background, const Fd& exited, Fd& pipe) {
  std::string output;
  for (auto told = Clock::now(); background.stop == StopRequest::none;) {
    std::array<pollfd, 2> fds{
        {{.fd = pipe.get(), .events = POLLIN}, {.fd = exited.get(), .events = POLLIN}}};
    ::poll(fds.data(), fds.size(), 50);
    if (fds[1].revents != 0) {
      keep(output, read_up_to(pipe.get(), 1UL << 20));
      break;
    }
    keep(output, read_chunk(pipe));
    if (Clock::now() - told > tell_interval) {
      told = Clock::now();
      background.tell({.output = std::string(tail_of(output, max_output))});
    }
  }
  return output;
}

// Until it is reaped, the shell's pid names its group and no other.
void stop_group(pid_t pid, const Fd& exited) {
  ::kill(-pid, SIGTERM);
  pollfd end{.fd = exited.get(), .events = POLLIN};
  ::poll(&end, 1, static_cast<int>(Duration(grace).count()));
  ::kill(-pid, SIGKILL);
}

}  // namespace

// The command has a session of its own and no terminal, so it can neither read keys nor draw.
Answer run_local(const BackgroundTask& background) {
  const Fd null(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  auto pipe = make_pipe();
  const auto pid = pipe.and_then([&](const Pipe& ends) {
    return start_independent(
        {{"/bin/sh", "-c", background.input.text}, own_environment(), background.context.folder},
        {null.get(), ends.writer.get(), ends.writer.get()});
  });
  if (!pid) {
    return {.verdict = pid.error().message, .good = false};
  }
  pipe->writer.close();
  make_nonblocking(pipe->reader);
  const Fd exited(static_cast<int>(::syscall(SYS_pidfd_open, *pid, 0)));
  auto output = collect(background, exited, pipe->reader);
  const bool cancelled = background.stop != StopRequest::none;
  if (cancelled) {
    stop_group(*pid, exited);
  }
  int status = 0;
  ::waitpid(*pid, &status, 0);
  if (cancelled) {
    return {std::move(output), "cancelled", false};
  }
  return WIFEXITED(status) ? ended_by(WEXITSTATUS(status), {}, std::move(output))
                           : ended_by({}, WTERMSIG(status), std::move(output));
}

Answer run_remote(const BackgroundTask& background) {
  const auto& node = background.input.node;
  const ExecCall exec{
      .argv = {"sh", "-c", background.input.text},
      .timeout = remote_timeout,
      .node = node.empty() ? std::nullopt : std::optional(node),
      .progress = [&](const std::string& text) { background.tell({.status = text}); }};
  const auto result =
      run_exec(background.context.node, exec, [&] { return background.stop != StopRequest::none; });
  if (!result) {
    return {.verdict = result.error().message, .good = false};
  }
  const bool joined = result->out.empty() || result->out.ends_with('\n') || result->err.empty();
  auto output = result->out + (joined ? "" : "\n") + result->err +
                (result->truncated ? "\n[the node kept no more than this]" : "");
  if (result->state == ExecState::completed) {
    return ended_by(result->exit_code, result->signal, std::move(output));
  }
  return {
      std::move(output),
      std::string(name_of(result->state)) + (result->message.empty() ? "" : ": " + result->message),
      false};
}

Paths list_paths(const SessionContext& context, const std::string& start) {
  const auto folder = start.substr(0, start.rfind('/') + 1);
  const auto stem = start.substr(folder.size());
  const auto place = folder.starts_with("~/") ? env_value("HOME").value_or("") + folder.substr(1)
                                              : (context.folder / folder).string();
  Paths found{start};
  std::error_code error;
  for (fs::directory_iterator entry(place, error);
       entry != fs::directory_iterator() && found.paths.size() < max_paths;
       entry.increment(error)) {
    const auto name = entry->path().filename().string();
    if (name.starts_with(stem) && (!stem.empty() || !name.starts_with('.'))) {
      found.paths.push_back(folder + name + (entry->is_directory(error) ? "/" : ""));
    }
  }
  return found;
}

}  // namespace troupe::console
