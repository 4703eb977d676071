// troupe-runner ORDERS WORKER ARGUMENT...
// troupe-runner --mcp FILE
// troupe-runner --check-action RIGHTS [FILE...]

#include <algorithm>
#include <csignal>
#include <limits>
#include <string>
#include <vector>

#include <sys/prctl.h>
#include <sys/wait.h>

#include "drivers/actions/action_file.hpp"
#include "drivers/agents/protocols.hpp"
#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/posix/process_tree.hpp"
#include "helpers/runner/action_check.hpp"
#include "helpers/runner/agent_runner.hpp"
#include "helpers/runner/container_start.hpp"
#include "helpers/runner/gateway_port.hpp"
#include "helpers/runner/mcp_launcher.hpp"
#include "helpers/runner/mcp_trial.hpp"
#include "helpers/runner/process_limit.hpp"
#include "helpers/runner/secret_sweep.hpp"
#include "helpers/runner/tool_variables.hpp"
#include "helpers/runner/when_command.hpp"

namespace troupe {
namespace {

Result<AgentInput> read_agent_input(const std::string& prompt_file) {
  if (const auto text = env_value("PI_COMMAND")) {
    auto command = Command::parse(*text);
    if (!command) {
      return fail(Fault::invalid, "the command " + command.error());
    }
    return std::move(*command);
  }
  auto prompt = read_regular_file(prompt_file, std::numeric_limits<std::size_t>::max());
  if (!prompt) {
    return system_failure("read " + prompt_file);
  }
  return std::move(*prompt);
}

std::vector<std::string> secrets_of(const RunnerOrders& orders) {
  std::vector<std::string> secrets;
  secrets.reserve(orders.secret_variables.size());
  for (const auto& name : orders.secret_variables) {
    secrets.push_back(env_value(name).value_or(""));
  }
  return secrets;
}

SecretMask mask_for(const RunnerOrders& orders) { return SecretMask(secrets_of(orders)); }

Result<int> run_agent(const RunnerOrders& orders, const Program& agent) {
  const auto protocols = known_protocols();
  const auto protocol = std::ranges::find(protocols, orders.protocol.value(), &Protocol::name);
  if (protocol == protocols.end()) {
    return fail(Fault::invalid, "troupe-runner is of another version than the node; install both");
  }
  return read_agent_input(orders.prompt).and_then([&](AgentInput input) {
    const auto conversation = protocol->converse(std::move(input), env_value("PF_AGENT_MODEL"));
    for (const auto& server : orders.mcp) {
      conversation->expect_mcp_server(server.name);
    }
    return AgentRunner(*conversation, orders, env_value("TROUPE_REPORT_PATH").value_or(""),
                       mask_for(orders))
        .run(agent);
  });
}

// The raw status goes to the keeper, since a sandbox reports SIGKILL and `exit 137` alike. The
// runner stays for as long as any descendant does, or the sandbox would take them with it.
Result<int> run_worker(const Program& program) {
  const auto worker = start_tied_child(program, {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
  if (!worker) {
    return failure_of(worker);
  }
  RunnerReport report;
  int status = 0;
  for (pid_t pid = 0; (pid = ::wait(&status)) > 0;) {
    if (pid == *worker && !report.wait_status) {
      report.wait_status = status;
      tell_keeper(report);
    }
  }
  report.all_ended = true;
  tell_keeper(report);
  return 0;
}

// The keeper hears of the set-up's end only after the sweep, so that it never cuts that short.
Result<int> run_setup(const RunnerOrders& orders, const Program& program) {
  const auto shell = start_tied_child(program, {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
  if (!shell) {
    return failure_of(shell);
  }
  int status = 0;
  for (pid_t pid = 0; pid != *shell && pid >= 0;) {
    pid = ::wait(&status);
  }
  kill_descendants();
  return (status == 0 ? sweep_secrets(orders.sweep.value(), secrets_of(orders)) : Done{})
      .map([&](Done) {
        tell_keeper({.wait_status = status, .all_ended = true});
        return 0;
      });
}

Result<int> run_job(const RunnerOrders& orders, const Program& worker) {
  if (orders.sweep) {
    return run_setup(orders, worker);
  }
  if (orders.when) {
    if (auto stop = run_when_command(*orders.when, worker.env, mask_for(orders))) {
      tell_keeper({.when = std::move(stop)});
      return 0;
    }
    tell_keeper({.when_passed = true});
  }
  if (!orders.mcp.empty()) {
    const auto failure = try_mcp_servers(orders, worker.env, mask_for(orders));
    tell_keeper({.mcp_tried = true, .mcp_failure = failure});
    if (failure) {
      return 0;
    }
  }
  const bool is_locked = orders.has_gateway && (orders.when || !orders.mcp.empty());
  if (const auto unlocked = is_locked ? unlock_model() : Done{}; !unlocked) {
    return failure_of(unlocked);
  }
  return orders.protocol ? run_agent(orders, worker) : run_worker(worker);
}

int run(const std::vector<std::string>& args) {
  if (args.size() == 2 && args.front() == mcp_launch_option) {
    write_all(STDERR_FILENO, become_mcp_server(args.back()) + '\n');
    return 127;
  }
  if (args.size() >= 2 && args.front() == check_action_option) {
    return check_action_files(args[1], std::span(args).subspan(2));
  }
  const auto orders = args.size() < 2 ? std::nullopt : decode_orders(args.front());
  if (!orders) {
    write_all(STDERR_FILENO, "troupe-runner is started by a Troupe node, not by hand\n");
    return 2;
  }
  // The job has the same user, and must not reach the runner's descriptors through /proc.
  ::prctl(PR_SET_DUMPABLE, 0);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (!tell_keeper({})) {
    return 1;  // The keeper died while the sandbox was being built.
  }
  if (orders->max_processes) {
    limit_processes(*orders->max_processes);
  }
  Program worker{.argv = {args.begin() + 1, args.end()}, .env = own_environment(), .cwd = "."};
  auto ready = orders->in_container ? start_in_container(worker) : Done{};
  if (orders->in_sandbox) {
    point_java_at_home(worker);
  }
  if (orders->in_sandbox && !orders->protocol) {
    keep_gradle_from_lingering(worker);
  }
  if (ready && orders->has_gateway) {
    ready = open_gateway_port(*orders, worker);
  }
  const auto code = ready.and_then([&](Done) { return run_job(*orders, worker); });
  if (!code) {
    tell_keeper({.launch_error = code.error().message});
  }
  return code.value_or(2);
}

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  return troupe::run({argv + 1, argv + argc});
}
