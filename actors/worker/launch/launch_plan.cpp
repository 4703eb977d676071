#include "actors/worker/launch/launch_plan.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "actors/worker/launch/gateway_plan.hpp"
#include "actors/worker/launch/instructions.hpp"
#include "actors/worker/launch/mcp_plan.hpp"
#include "config/worker_kind.hpp"
#include "drivers/agents/agent.hpp"
#include "drivers/keeper/runner_orders.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/secrets/encoded_secrets.hpp"

namespace troupe {
namespace {

KeeperPlan keeper_plan(const LaunchContext& context, const WorkerCommand& command) {
  const auto& [job, config, host, driver, folder, workspace, flow, snapshot, base, forge_event,
               project, resumption] = context;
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
  if (plan.timeout) {
    plan.timeout = std::max(*plan.timeout - job.time_used, Duration(1));
  }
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

// The gateway gets the node's settings for proxies and certificates.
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
  for (const auto& [name, server] : gateway.mcp.servers) {
    std::ranges::copy(secrets_in(server.headers), std::back_inserter(plan.secrets));
  }
}

void put_under_runner(KeeperPlan& plan, const LaunchContext& context, const WorkerCommand& command,
                      bool runs_when) {
  const auto& secrets = command.secret_variables;
  RunnerOrders orders{.prompt = context.folder.prompt(),
                      .secret_variables = {secrets.begin(), secrets.end()},
                      .has_gateway = plan.gateway.has_value(),
                      .marked_files = command.marked_files,
                      .sessions = command.sessions,
                      .conversation = context.folder.conversation(),
                      .in_container = context.job.spec.image.has_value(),
                      .in_sandbox = context.config.sandbox != Sandbox::none,
                      .proxy = command.proxy,
                      .mcp = command.mcp};
  if (orders.in_sandbox && !orders.in_container) {
    orders.max_processes = plan.limits.processes;
  }
  if (runs_when) {
    orders.when = {context.job.spec.when.value(), context.workspace, context.folder.when_output()};
  }
  if (context.project.builds_setup) {
    orders.sweep = {context.job.spec.hosted ? fixed_checkout : context.workspace, fixed_home,
                    context.folder.dropped_files()};
    std::ranges::copy(with_base64_forms(plan.secrets), std::back_inserter(plan.secrets));
  }
  if (const auto* known = agent_of(context.driver)) {
    orders.protocol = known->name;
    if (known->agent->takes_messages_at_work && keeps_conversation(context)) {
      orders.first_message = context.resumption.briefing.messages + 1;
    }
  }
  auto& argv = plan.worker.argv;
  argv.insert(argv.begin(), {context.host.runner(), encode_orders(orders)});
  plan.has_runner = true;
}

// Checks that the agent can do this run, and adds what it needs to its command and its files.
Checked<Done> prepare_agent(const Agent& agent, const LaunchContext& context,
                            WorkerCommand& command, AttemptFiles& attempt_files) {
  const auto& folder = context.folder;
  if (attempt_files.files[folder.prompt()].find_first_not_of(" \t\r\n") == std::string::npos) {
    return refuse(Reason::task_missing, "an agent needs a `task`, a `flow` or a `command`");
  }
  if (context.job.spec.command && !agent.runs_commands) {
    return refuse(Reason::driver_commands_unsupported,
                  fmt::format("{} cannot run a command, whatever its manifest says", agent.title));
  }
  if (const auto mismatch = api_mismatch(agent, context.job.spec, context.config)) {
    return refuse(Reason::config, *mismatch + "; choose another `model` or `driver`");
  }
  if (const auto objection = objection_to_args(agent, context.job.spec.args)) {
    return refuse(Reason::config, *objection);
  }
  give_home(context, command, attempt_files);
  if (const auto planned = plan_mcp_servers(context, command, attempt_files); !planned) {
    return failure_of(planned);
  }
  attempt_files.files[folder.instructions()] = standing_instructions(context);
  return agent.prepare(context, command, attempt_files);
}

// Once `when` has passed, a retry gets its output and does not run it again. Otherwise an attempt's
// own half-done work could make the run end as skipped.
std::optional<std::string> earlier_when_output(const LaunchContext& context) {
  constexpr std::size_t max_bytes = 2UL << 20;
  const auto& job = context.job;
  for (int number = job.first.number; job.spec.when && number < job.attempt.number; ++number) {
    const AttemptFolder earlier(context.config.state, {job.attempt.run, number});
    const auto record = read_record(earlier.record(), job.kind).value_or(std::nullopt);
    if (auto output = read_regular_file(earlier.when_output(), max_bytes);
        output && !(record && record->when)) {
      return output;
    }
  }
  return std::nullopt;
}

Checked<Launch> plan_process(const LaunchContext& context, WorkerCommand command,
                             const SandboxProbe& probe_support) {
  Launch launch{.attempt_files = plan_attempt_files(context)};
  const auto* known = agent_of(context.driver);
  if (known != nullptr) {
    const auto ready = prepare_agent(*known->agent, context, command, launch.attempt_files);
    if (!ready) {
      return failure_of(ready);
    }
  }
  const auto when_output = earlier_when_output(context);
  const bool runs_when = context.job.spec.when && !when_output;
  if (when_output) {
    launch.attempt_files.files[context.folder.when_output()] = *when_output;
  }
  auto gateway = plan_gateway(context, command);
  if (!gateway) {
    return failure_of(gateway);
  }
  if (context.config.sandbox != Sandbox::none) {
    auto sandbox = probe_support().and_then([&](const SandboxSupport& support) {
      return plan_sandbox(context, support, command, launch.attempt_files);
    });
    if (!sandbox) {
      return failure_of(sandbox);
    }
    launch.sandbox = std::move(*sandbox);
  }
  auto& plan = launch.plan.emplace(keeper_plan(context, command));
  if (auto& wanted = *gateway) {
    wanted->model_locked = runs_when || !command.mcp.empty();
    if (known != nullptr && !known->agent->takes_messages_at_work && keeps_conversation(context)) {
      wanted->next_message = context.folder.message(context.resumption.briefing.messages + 1);
    }
    add_gateway(plan, *wanted, context.host);
  }
  if (plan.gateway || launch.sandbox || runs_when) {
    put_under_runner(plan, context, command, runs_when);
  }
  return launch;
}

}  // namespace

Checked<Launch> plan_launch(const LaunchContext& context, const SandboxProbe& probe_support) {
  if (!context.driver.starts_process || context.job.spec.review) {
    return Launch{.attempt_files = plan_attempt_files(context)};
  }
  return worker_command(context).and_then([&](WorkerCommand command) {
    return plan_process(context, std::move(command), probe_support);
  });
}

}  // namespace troupe
