#include "actors/worker/launch/keeper_launch.hpp"

#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <sys/stat.h>

#include "config/worker_kind.hpp"
#include "drivers/agents/agent.hpp"
#include "drivers/agents/model_access.hpp"
#include "drivers/keeper/runner_orders.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/posix/process_tree.hpp"

namespace troupe {
namespace {

KeeperPlan keeper_plan(const LaunchContext& context, const WorkerCommand& command) {
  const auto& [job, config, host, driver, folder, workspace, flow, snapshot, base, forge_event] =
      context;
  KeeperPlan plan{.folder = folder.root(),
                  .kind = worker_kind(driver),
                  .worker = {.argv = command.argv, .cwd = command.cwd},
                  .stdout_log = folder.root() / driver.stdout_name,
                  .stderr_log = folder.root() / driver.stderr_name,
                  .max_output_bytes = driver.max_output_bytes,
                  .timeout = job.spec.timeout ? job.spec.timeout : driver.timeout,
                  .silence = job.spec.silence ? job.spec.silence : driver.silence,
                  .output_is_life = driver.heartbeat != Heartbeat::required,
                  .limits = job.spec.limits,
                  .state = config.state};
  if (job.spec.folder && config.sandbox == Sandbox::none) {
    plan.in_place = workspace;
  }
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

// How the node's machine reaches the outside.
std::vector<std::string> gateway_environment() {
  std::vector<std::string> variables;
  for (const std::string name : {"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "HTTPS_PROXY",
                                 "https_proxy", "http_proxy", "NO_PROXY", "no_proxy"}) {
    if (const auto value = env_value(name)) {
      variables.push_back(name + '=' + *value);
    }
  }
  return variables;
}

void add_gateway(KeeperPlan& plan, const GatewayPlan& gateway, const Host& host) {
  plan.gateway = {.argv = {host.gateway()}, .env = gateway_environment(), .cwd = "/"};
  plan.gateway_plan = encode_gateway_plan(gateway);
  if (gateway.upstream) {
    std::ranges::copy(secrets_in(gateway.upstream->headers), std::back_inserter(plan.secrets));
  }
}

void put_under_runner(KeeperPlan& plan, const LaunchContext& context,
                      const WorkerCommand& command) {
  const auto& secrets = command.secret_variables;
  RunnerOrders orders{.prompt = context.folder.prompt(),
                      .secret_variables = {secrets.begin(), secrets.end()},
                      .has_gateway = plan.gateway.has_value(),
                      .marked_files = command.marked_files,
                      .sessions = command.sessions,
                      .conversation = context.folder.conversation(),
                      .in_container = context.job.spec.image.has_value()};
  if (context.config.sandbox != Sandbox::none && !orders.in_container) {
    orders.max_processes = plan.limits.processes;
  }
  if (const auto* known = agent_of(context.driver)) {
    orders.protocol = known->name;
  }
  auto& argv = plan.worker.argv;
  argv.insert(argv.begin(), {context.host.runner(), encode_orders(orders)});
  plan.has_runner = true;
}

Checked<Launch> plan_process(const LaunchContext& context, WorkerCommand command,
                             const LaunchServices& services) {
  Launch launch{.attempt_files = plan_attempt_files(context)};
  if (const auto* known = agent_of(context.driver)) {
    const auto ready = prepare_agent(*known->agent, context, command, launch.attempt_files);
    if (!ready) {
      return failure_of(ready);
    }
  }
  const auto gateway = plan_gateway(context, command);
  if (!gateway) {
    return failure_of(gateway);
  }
  if (context.config.sandbox != Sandbox::none) {
    auto sandbox = services.sandbox_support().and_then([&](const SandboxSupport& support) {
      return plan_sandbox(context, support, command, launch.attempt_files);
    });
    if (!sandbox) {
      return failure_of(sandbox);
    }
    launch.sandbox = std::move(*sandbox);
  }
  auto& plan = launch.plan.emplace(keeper_plan(context, command));
  if (const auto& wanted = *gateway) {
    add_gateway(plan, *wanted, services.host);
  }
  if (plan.gateway || launch.sandbox) {
    put_under_runner(plan, context, command);
  }
  return launch;
}

std::string nul_terminated(const std::vector<std::string>& texts) {
  std::string packed;
  for (const auto& text : texts) {
    packed.append(text).push_back('\0');
  }
  return packed;
}

// The job's variables are set inside. They hold secrets, and some would steer bubblewrap's loader.
void enclose(KeeperPlan& plan, const Bubblewrap& bubblewrap, SandboxLayout layout) {
  auto options = bubblewrap_options(std::move(layout));
  for (const auto& variable : std::exchange(plan.worker.env, {})) {
    const auto equals = variable.find('=');
    options.insert(options.end(),
                   {"--setenv", variable.substr(0, equals), variable.substr(equals + 1)});
  }
  // bubblewrap ties the sandbox to the keeper only once it is built. Until then it can be orphaned.
  plan.worker.env = {orphan_mark(AttemptFolder(plan.folder))};
  plan.sandbox_options = nul_terminated(options);
  auto& argv = plan.worker.argv;
  argv.insert(argv.begin(),
              {bubblewrap.program, "--args", std::to_string(runner_fd::sandbox_options), "--"});
  plan.worker.cwd = "/";
}

// Podman would write them to disk, so here the runner sets them.
void enclose(KeeperPlan& plan, const Container& container, const SandboxLayout& layout) {
  plan.sandbox_options = nul_terminated(std::exchange(plan.worker.env, {}));
  plan.worker = podman_run(container, layout, plan.worker, runner_fd::tether + 1);
  plan.in_container = true;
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

Checked<Launch> plan_launch(const LaunchContext& context, const LaunchServices& services) {
  if (!context.driver.starts_process || context.job.spec.review) {
    return Launch{.attempt_files = plan_attempt_files(context)};
  }
  return worker_command(context).and_then(
      [&](WorkerCommand command) { return plan_process(context, std::move(command), services); });
}

std::string orphan_mark(const AttemptFolder& folder) {
  return "PF_AGENT_RUN_DIR=" + folder.job().string();
}

bool kill_orphans(const std::string& mark) {
  bool any = false;
  for (const pid_t pid : processes_marked(mark)) {
    any = (pid != ::getpid() && ::kill(pid, SIGKILL) == 0) || any;
  }
  return any;
}

Result<Done> wrap_in_sandbox(KeeperPlan& plan, const JobSandbox& sandbox) {
  if (sandbox.layer) {
    plan.original = sandbox.layer->folder;
  }
  return build_sandbox(sandbox, plan.worker.env).map([&](SandboxLayout layout) {
    std::visit([&](const auto& enclosure) { enclose(plan, enclosure, std::move(layout)); },
               sandbox.enclosure);
    return Done{};
  });
}

Result<Done> start_keeper(const LaunchServices& services, const KeeperPlan& plan, const Fd& lock) {
  const auto plan_fd = memory_file(encode_plan(plan));  // It holds secrets.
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
  const auto pid =
      start_independent({.argv = {services.host.keeper(), plan.folder.filename()}, .cwd = "/"},
                        {plan_fd->get(), voice, voice, lock.get(), control->get()});
  if (!pid) {
    return failure_of(pid);
  }
  services.reap(*pid);
  handshake->writer.close();
  if (auto complaint = read_up_to(handshake->reader.get(), 4096); !complaint.empty()) {
    return fail(Fault::storage, std::move(complaint));
  }
  return Done{};
}

}  // namespace troupe
