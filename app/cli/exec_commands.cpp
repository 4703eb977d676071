// This file has the commands `exec`, `execs`, `approve` and `deny`.

#include <csignal>

#include <fmt/format.h>

#include "app/api/exec_json.hpp"
#include "app/api/responses.hpp"
#include "app/api/run_rules.hpp"
#include "app/cli/command_groups.hpp"
#include "app/cli/on_demand.hpp"
#include "app/cli/output.hpp"
#include "app/cli/text/table.hpp"
#include "config/exec_request.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/signals.hpp"

namespace troupe::cli {
namespace {

struct ExecOptions {
  ExecCall request;
  int attempt = 0;
  std::vector<std::string> misplaced;
  bool no_approve = false;
  bool interactive = false;
  bool terminal = false;
};

// Scripts tell refusals apart by their codes.
Outcome refuse(const Invocation& call, const Failure& failure) {
  present(call, error_view(failure), "");
  return fail(failure.fault, fmt::format("{}: {}", name_of(failure.fault), failure.message));
}

// The first Ctrl-C cancels the exec, and a second one ends this program as usual.
bool take_interrupt(const sigset_t& interrupts) {
  const timespec at_once{};
  if (::sigtimedwait(&interrupts, nullptr, &at_once) <= 0) {
    return false;
  }
  ::pthread_sigmask(SIG_UNBLOCK, &interrupts, nullptr);
  return true;
}

Exit exit_for(const ExecResult& result) {
  if (result.exit_code) {
    return static_cast<Exit>(*result.exit_code);
  }
  return result.state == ExecState::denied ? Exit::refused : Exit::unsuccessful;
}

Outcome show_result(const Invocation& call, ExecResult result) {
  const auto exit = exit_for(result);
  if (call.json) {
    present(call, result_view(std::move(result)), "");
    return exit;
  }
  if (!write_all(STDOUT_FILENO, result.out) || !write_all(STDERR_FILENO, result.err)) {
    return system_failure("write the output");
  }
  if (!result.message.empty()) {
    tell(fmt::format("troupe: exec {} {}: {}", result.id, name_of(result.state), result.message));
  }
  if (result.truncated) {
    tell("troupe: the output is truncated; each stream is kept up to 16 MiB");
  }
  return exit;
}

Outcome exec(const Invocation& call, const ExecOptions& options) {
  if (options.interactive || options.terminal) {
    return refuse(call, no_interactive_exec());
  }
  if (!options.misplaced.empty() || options.request.argv.empty()) {
    return refuse(call, {Fault::invalid, "put the command after --, as in `troupe exec -- ls -l`"});
  }
  const auto node = reach_current_node(call);
  if (!node) {
    return refuse(call, node.error());
  }
  auto request = options.request;
  request.attempt = options.attempt != 0 ? std::optional(options.attempt) : std::nullopt;
  request.approve = !options.no_approve;
  request.progress = tell;
  // Only an on-demand node is started again. A service is left to its operator.
  if (node->is_on_demand()) {
    request.restart_node = [&] { static_cast<void>(reach_node(call)); };
  }
  const auto interrupts = block_signals({SIGINT});
  auto result = run_exec(node->address(), request, [&] { return take_interrupt(interrupts); });
  ::pthread_sigmask(SIG_UNBLOCK, &interrupts, nullptr);
  return result ? show_result(call, std::move(*result)) : refuse(call, result.error());
}

std::string execs_table(const View& execs) {
  Table table{{"ID", "STATUS", "ON", "ASKED BY", "DECIDED BY", "COMMAND"}};
  for (const auto& entry : execs) {
    const auto receipt = read_receipt(entry);
    const auto& attempt = receipt.request.attempt;
    table.push_back({receipt.request.id, std::string(name_of(receipt.outcome.state)),
                     attempt ? label(*attempt) : "host", receipt.asked_by,
                     receipt.ruling ? receipt.ruling->by : "-", command_text(receipt)});
  }
  return render(std::move(table));
}

Outcome list_execs(const Invocation& call, bool waiting) {
  return reach_node(call)
      .and_then([&](ApiClient node) {
        return node.get(waiting ? "/v1/execs?status=waiting" : "/v1/execs");
      })
      .map([&](const View& execs) {
        return present_list(call, execs, execs_table(execs), waiting ? "waiting execs" : "execs");
      });
}

std::string resolution_text(const View& answer) {
  const auto receipt = read_receipt(answer);
  const auto state = name_of(receipt.outcome.state);
  if (answer.value("alreadyResolved", false)) {
    return fmt::format("exec {} was settled before, and is {}", receipt.request.id, state);
  }
  return fmt::format("exec {} is {}: {}", receipt.request.id, state, command_text(receipt));
}

Outcome resolve(const Invocation& call, const std::string& id, ExecDecision decision) {
  const auto segment = http::url_encoded(id);
  return reach_node(call)
      .and_then([&](ApiClient node) {
        return node.post("/v1/execs/" + segment + "/resolve",
                         to_text(Json{{"decision", decision}}));
      })
      .map([&](const View& receipt) { return present(call, receipt, resolution_text(receipt)); });
}

void add_resolving(Syntax troupe, const char* name, const char* help, ExecDecision decision) {
  auto& id = troupe.keep<std::string>();
  troupe
      .command(name, help,
               [&id, decision](const auto& call) { return resolve(call, id, decision); })
      .option("ID", id, "As `troupe execs` shows it")
      .required();
}

}  // namespace

void add_exec_commands(Syntax troupe) {
  auto& given = troupe.keep<ExecOptions>();
  troupe
      .command("exec", "Run one command on the node, or in a running attempt",
               [&](const auto& call) { return exec(call, given); })
      .option("ARGV", given.misplaced, "The command and its arguments, after --")
      .after_dashes(given.request.argv)
      .option("--id", given.request.id, "Run nothing if this id is known, and get its result")
      .option("--timeout", given.request.timeout, "A limit on wall time; 60s by default")
      .option("--node", given.request.node, "The node on whose host it runs")
      .option("--run", given.request.run, "Run it in this run's workspace and sandbox")
      .excludes({"--node"})
      .number("--attempt", given.attempt, 1, 1'000'000, "The attempt of --run that is meant")
      .flag("--no-approve", given.no_approve, "Wait for `troupe approve` or `troupe deny`")
      .flag("-i,--interactive,--stdin", given.interactive, "")
      .hidden()
      .flag("-t,--tty", given.terminal, "")
      .hidden();
  auto& waiting = troupe.keep<bool>();
  troupe
      .command("execs", "List execs, newest first",
               [&](const auto& call) { return list_execs(call, waiting); })
      .flag("--waiting", waiting, "Only those that wait for a decision");
  add_resolving(troupe, "approve", "Let an exec that waits run", ExecDecision::allow_once);
  add_resolving(troupe, "deny", "Refuse an exec that waits", ExecDecision::deny);
}

}  // namespace troupe::cli
