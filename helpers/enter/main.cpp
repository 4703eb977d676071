// troupe-enter ATTEMPT_FOLDER WORKSPACE NAME=VALUE COMMAND...
//
// Joins the namespaces of a running attempt's sandbox, and has a second runner start the command
// there. This process stays outside of the process namespace, as that runner's parent.

#include <cerrno>
#include <csignal>
#include <string>
#include <thread>
#include <vector>

#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/keeper/runner_orders.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/posix/process_tree.hpp"
#include "drivers/posix/signals.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe {
namespace {

constexpr int keeper_died = SIGUSR1;

struct SandboxEntry {
  Fd process;  // This pidfd names the sandbox's first process, and unlike a pid is never reused.
  int namespaces = CLONE_NEWNS | CLONE_NEWPID;
  std::string image_variables;
};

std::string in_proc(pid_t pid, const std::string& name) {
  return "/proc/" + std::to_string(pid) + '/' + name;
}

// Returns a process's parent, or 0 unless the process exists and its name starts with `name`.
pid_t parent_of(pid_t pid, const std::string& name = "") {
  constexpr std::string_view key = "\nPPid:\t";
  const auto status = read_regular_file(in_proc(pid, "status"), 4096).value_or("");
  const auto line = status.find(key);
  return status.starts_with("Name:\t" + name) && line != std::string::npos
             ? std::stoi(status.substr(line + key.size()))
             : 0;
}

// A namespace that the sandbox shares with the host, as under `network: open`, cannot be joined.
bool shares_namespace(pid_t pid, const std::string& kind) {
  struct stat ours{};
  struct stat theirs{};
  return ::stat(in_proc(::getpid(), "ns/" + kind).c_str(), &ours) == 0 &&
         ::stat(in_proc(pid, "ns/" + kind).c_str(), &theirs) == 0 && ours.st_ino == theirs.st_ino;
}

// The first process becomes the runner once the sandbox is complete, and not before. Its parent is
// the keeper's child: bubblewrap, or the monitor that Podman leaves with a container.
std::optional<SandboxEntry> find_entry(const Pids& attempt) {
  for (const pid_t pid : descendants_of(attempt.keeper)) {
    SandboxEntry entry_point{Fd(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)))};
    const pid_t parent = parent_of(pid, "troupe-runner\n");
    if (!entry_point.process || parent_of(parent) != attempt.keeper || inner_pid(pid) != 1) {
      continue;
    }
    for (const auto& [kind, flag] : {std::pair("user", CLONE_NEWUSER),
                                     {"net", CLONE_NEWNET},
                                     {"ipc", CLONE_NEWIPC},
                                     {"uts", CLONE_NEWUTS},
                                     {"cgroup", CLONE_NEWCGROUP}}) {
      entry_point.namespaces |= shares_namespace(pid, kind) ? 0 : flag;
    }
    if (parent != attempt.worker) {  // Under bubblewrap these are the job's, secrets and all.
      entry_point.image_variables =
          read_regular_file(in_proc(pid, "environ"), 4UL << 20).value_or("");
    }
    return entry_point;
  }
  return std::nullopt;
}

// Returns nothing once the attempt has ended. The keeper is asked last: if it still reads its FIFO,
// then the pid which the search went by was still the keeper's.
std::optional<SandboxEntry> await_entry(const AttemptFolder& attempt) {
  while (const auto record =
             read_record(attempt.record(), WorkerKind::plain).value_or(std::nullopt)) {
    auto entry_point = find_entry(record->pids);
    if (!open_keeper_control(attempt.control())) {
      break;
    }
    if (entry_point) {
      return entry_point;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return std::nullopt;
}

// Joining gave every capability within the sandbox. After this, the next program has none.
bool drop_capabilities() {
  int capability = 0;
  while (::prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0) {
    ++capability;
  }
  return errno == EINVAL && capability > 0 && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

// Runs the sandbox's own copy of the runner, since a job can reach the file behind a process that
// it sees, and this program's file lies on a writable mount.
[[noreturn]] void become_runner(const char* workspace, char* mark, char** command) {
  auto orders = encode_orders({.in_sandbox = true});
  std::string name = "troupe-runner";
  std::vector<char*> argv{name.data(), orders.data()};
  for (; *command != nullptr; ++command) {
    argv.push_back(*command);
  }
  argv.push_back(nullptr);
  // The runner must outlast the command's processes, or they would pass to the attempt.
  static_cast<void>(std::signal(SIGTERM, SIG_IGN));
  if (::setsid() > 0 && ::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::putenv(mark) == 0 &&
      drop_capabilities() && ::chdir(workspace) == 0) {
    ::execv("/proc/1/exe", argv.data());
    if (errno == ENOENT || errno == ESRCH) {  // The sandbox's first process has begun to exit.
      tell_keeper({.evicted = true});
      ::_exit(1);
    }
  }
  tell_keeper({.launch_error = system_failure("enter the workspace").value().message});
  ::_exit(1);
}

// A process namespace takes no new process once its first has begun to end.
bool sandbox_has_ended() {
  const pid_t trial = ::fork();
  if (trial == 0) {
    ::_exit(0);
  }
  return trial < 0 ? errno == ENOMEM : ::waitpid(trial, nullptr, 0) != trial;
}

// The sandbox cannot end before the runner is reaped, so that is done even for a dead keeper.
int await_runner(pid_t runner, const sigset_t& signals) {
  int status = 0;
  while (::waitpid(runner, &status, WNOHANG) == 0) {
    if (::sigwaitinfo(&signals, nullptr) == keeper_died) {
      ::kill(runner, SIGKILL);
    }
  }
  return status;
}

void enter(const AttemptFolder& attempt, const char* workspace, char* mark, char** command) {
  const auto entry_point = await_entry(attempt);
  if (!entry_point || ::setns(entry_point->process.get(), entry_point->namespaces) != 0) {
    tell_keeper(!entry_point || errno == ESRCH
                    ? RunnerReport{.evicted = true}
                    : RunnerReport{system_failure("join the attempt's sandbox").value().message});
    return;
  }
  add_to_environment(entry_point->image_variables, IfSet::keep);
  const auto signals = block_signals({SIGCHLD, keeper_died});
  ::prctl(PR_SET_PDEATHSIG, keeper_died);
  ::prctl(PR_SET_DUMPABLE, 0);  // The job will see the child, which still has every capability.
  const pid_t runner = ::fork();
  if (runner == 0) {
    become_runner(workspace, mark, command);
  }
  if (runner < 0) {
    tell_keeper(errno == ENOMEM ? RunnerReport{.evicted = true}
                                : RunnerReport{system_failure("start a process").value().message});
    return;
  }
  // The runner exits with 0 unless it could not start the command.
  if (const int status = await_runner(runner, signals); status != 0 && sandbox_has_ended()) {
    tell_keeper({.evicted = true});
  } else if (WIFSIGNALED(status)) {
    tell_keeper({.wait_status = status});
  }
}

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) {
  if (argc < 5) {
    troupe::write_all(STDERR_FILENO, "troupe-enter is started by a Troupe node, not by hand\n");
    return 2;
  }
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  troupe::enter(troupe::AttemptFolder(argv[1]), argv[2], argv[3], argv + 4);
  // The keeper goes by the reports, and by this only if there was none. No exit handler may run:
  // LeakSanitizer's starts a process, which would be the sandbox's and could die with it.
  ::_exit(1);
}
