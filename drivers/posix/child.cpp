#include "drivers/posix/child.hpp"

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <sstream>

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "drivers/posix/fd.hpp"

namespace troupe {
namespace {

// Duplicates the descriptors above the numbers that they will take, so that placing one cannot
// overwrite another.
std::vector<Fd> duplicated_above(const std::vector<int>& fds) {
  std::vector<Fd> copies;
  copies.reserve(fds.size());
  for (const int fd : fds) {
    copies.emplace_back(::fcntl(fd, F_DUPFD_CLOEXEC, fds.size()));
  }
  return copies;
}

void reset_signals() {
  for (int number = 1; number < NSIG; ++number) {
    static_cast<void>(std::signal(number, SIG_DFL));
  }
  sigset_t none;
  sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

// All this is built before vfork, since a child that shares its parent's memory must not allocate.
struct ChildSetup {
  std::vector<char*> argv;
  std::vector<char*> env;
  const char* cwd;
  std::vector<Fd> fds;
  std::optional<pid_t> tied_to;
};

// Executes the program in the child. Returns only on failure, with errno set.
void exec_in_child(const ChildSetup& setup) {
  const auto& [argv, env, cwd, fds, tied_to] = setup;
  reset_signals();
  ::setpgid(0, 0);  // The child gets its own group, so that a script's `kill 0` spares the parent.
  if (tied_to && (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != *tied_to)) {
    return;
  }
  for (std::size_t target = 0; target < fds.size(); ++target) {
    if (::dup2(fds[target].get(), static_cast<int>(target)) < 0) {
      return;
    }
  }
  if (::close_range(static_cast<unsigned>(fds.size()), ~0U, CLOSE_RANGE_CLOEXEC) == 0 &&
      ::chdir(cwd) == 0) {
    ::execve(argv.front(), argv.data(), env.data());
  }
}

// posix_spawn cannot tie a child to its parent, and fork takes a twentieth of a short job's time.
// The callers have one thread, and no signal handler that writes to memory, so vfork is safe.
Result<pid_t> start_child(const Program& program, const std::vector<int>& fds,
                          std::optional<pid_t> tied_to) {
  const ChildSetup setup{c_strings(program.argv), c_strings(program.env), program.cwd.c_str(),
                         duplicated_above(fds), tied_to};
  volatile int error = 0;
  // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
  const pid_t child = ::vfork();
  if (child == 0) {
    exec_in_child(setup);
    error = errno;
    ::_exit(127);
  }
  // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
  if (child > 0 && error == 0) {
    return child;
  }
  if (child > 0) {
    ::waitpid(child, nullptr, 0);
    errno = error;
  }
  return system_failure("start " + program.argv.front());
}

}  // namespace

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const auto& text : strings) {
    pointers.push_back(const_cast<char*>(text.c_str()));  // exec does not write to them.
  }
  pointers.push_back(nullptr);
  return pointers;
}

Result<pid_t> start_tied_child(const Program& program, const std::vector<int>& fds) {
  return start_child(program, fds, ::getpid());
}

Result<pid_t> start_loose_child(const Program& program, const std::vector<int>& fds) {
  return start_child(program, fds, std::nullopt);
}

Result<pid_t> start_independent(const Program& program, const std::vector<int>& fds) {
  const auto copies = duplicated_above(fds);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (std::size_t target = 0; target < copies.size(); ++target) {
    if (!copies[target]) {
      ::posix_spawn_file_actions_destroy(&actions);
      return system_failure("pass a descriptor to " + program.argv.front());
    }
    ::posix_spawn_file_actions_adddup2(&actions, copies[target].get(), static_cast<int>(target));
  }
  ::posix_spawn_file_actions_addclosefrom_np(&actions, static_cast<int>(copies.size()));
  ::posix_spawn_file_actions_addchdir_np(&actions, program.cwd.c_str());

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  pid_t child = 0;
  const int error = ::posix_spawn(&child, program.argv.front().c_str(), &actions, &attributes,
                                  c_strings(program.argv).data(), c_strings(program.env).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    errno = error;
    return system_failure("start " + program.argv.front());
  }
  return child;
}

std::vector<std::string> own_environment() {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    variables.emplace_back(*entry);
  }
  return variables;
}

void add_to_environment(const std::string& list, IfSet if_set) {
  std::istringstream variables(list);
  for (std::string variable; std::getline(variables, variable, '\0');) {
    const auto equals = variable.find('=');
    ::setenv(variable.substr(0, equals).c_str(), variable.substr(equals + 1).c_str(),
             if_set == IfSet::replace ? 1 : 0);
  }
}

}  // namespace troupe
