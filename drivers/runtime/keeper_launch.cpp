#include "drivers/runtime/keeper_launch.hpp"

#include <cerrno>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "drivers/agents/agent_launch.hpp"
#include "drivers/runtime/worker_kind.hpp"

namespace troupe {
namespace {

KeeperPlan keeper_plan(const Briefing& briefing, const WorkerCommand& command) {
  const auto& [job, config, host, driver, folder, workspace, flow] = briefing;
  KeeperPlan plan{.folder = folder.root(),
                  .kind = worker_kind(driver),
                  .worker = {.argv = command.argv, .cwd = command.cwd},
                  .stdout_log = folder.root() / driver.stdout_name,
                  .stderr_log = folder.root() / driver.stderr_name,
                  .max_output_bytes = driver.max_output_bytes,
                  .timeout = job.spec.timeout ? job.spec.timeout : driver.timeout,
                  .silence = job.spec.silence ? job.spec.silence : driver.silence,
                  .output_is_life = driver.heartbeat != Heartbeat::required};
  for (const auto& [name, value] : command.env) {
    plan.worker.env.emplace_back(name).append("=").append(value);
    if (command.secret_variables.contains(name)) {
      plan.secrets.push_back(value);
    }
  }
  if (driver.prompt_on_stdin) {
    plan.input = folder.prompt();
  }
  if (driver.heartbeat != Heartbeat::none) {
    plan.heartbeat = folder.job() / driver.heartbeat_name;
  }
  return plan;
}

// The plan holds secrets, so it travels in memory.
Result<Fd> plan_descriptor(const KeeperPlan& plan) {
  Fd fd(::memfd_create("troupe-plan", MFD_CLOEXEC));
  if (!fd || !write_all(fd.get(), encode_plan(plan)) || ::lseek(fd.get(), 0, SEEK_SET) != 0) {
    return system_failure("hand the keeper its plan");
  }
  return fd;
}

// Open for writing too, so that the keeper never reads an end of file from it.
Result<Fd> control_descriptor(const std::filesystem::path& fifo) {
  const bool exists = ::mkfifo(fifo.c_str(), 0600) == 0 || errno == EEXIST;
  Fd fd(exists ? ::open(fifo.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1);
  if (!fd) {
    return system_failure("create " + fifo.string());
  }
  return fd;
}

}  // namespace

Checked<Launch> plan_launch(const Assignment& job, const Config& config, const Host& host) {
  const auto briefing = brief(job, config, host);
  if (!briefing) {
    return failure_of(briefing);
  }
  Launch launch{.material = launch_material(*briefing)};
  if (!briefing->driver.starts_process) {
    return launch;
  }
  auto command = worker_command(*briefing);
  if (!command) {
    return failure_of(command);
  }
  if (const auto protocol = briefing->driver.protocol) {
    if (const auto ready = prepare_agent(*protocol, *briefing, *command, launch.material); !ready) {
      return failure_of(ready);
    }
  }
  launch.plan = keeper_plan(*briefing, *command);
  return launch;
}

Result<Done> start_keeper(const Host& host, const KeeperPlan& plan, const Fd& lock,
                          const std::function<void(pid_t)>& reap) {
  const auto plan_fd = plan_descriptor(plan);
  if (!plan_fd) {
    return failure_of(plan_fd);
  }
  const auto control = control_descriptor(AttemptFolder(plan.folder).control());
  if (!control) {
    return failure_of(control);
  }
  auto handshake = make_pipe();
  if (!handshake) {
    return failure_of(handshake);
  }
  const int voice = handshake->writer.get();
  static_assert(keeper_fd::plan == 0 && keeper_fd::lock == 3 && keeper_fd::control == 4);
  // The argument is only for people who read a list of processes.
  const auto pid = start_independent({.argv = {host.keeper(), plan.folder.filename()}, .cwd = "/"},
                                     {plan_fd->get(), voice, voice, lock.get(), control->get()});
  if (!pid) {
    return failure_of(pid);
  }
  reap(*pid);
  handshake->writer.close();
  if (auto complaint = read_up_to(handshake->reader.get(), 4096); !complaint.empty()) {
    return fail(Fault::storage, std::move(complaint));
  }
  return Done{};
}

}  // namespace troupe
