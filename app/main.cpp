// This file declares which words of the command line lead to which command.

#include "app/cli/command_groups.hpp"
#include "app/cli/output.hpp"
#include "app/cli/time_options.hpp"
#include "app/console/console_command.hpp"
#include "app/mcp/server.hpp"
#include "app/setup/setup.hpp"
#include "messages/outcome.hpp"
#include "messages/text/wording.hpp"

namespace troupe::cli {
namespace {

void add_config_commands(Syntax troupe) {
  troupe.command("init", "Write a first config and flow", init).only_local();
  troupe.command("doctor", "Check the config and the machine", doctor).only_local();
  troupe.command("validate", "Check the config", validate).only_local();
  troupe.command("triggers", "List the trigger rules", list_triggers);
  struct Next {
    std::string id;
    std::optional<std::string> from;
    int count = 5;
  };
  auto& next = troupe.keep<Next>();
  troupe
      .command("next", "Show when a cron rule fires",
               [&](const auto& call) { return next_ticks(call, next.id, next.from, next.count); })
      .option("ID", next.id, "The rule's id")
      .required()
      .option("--from", next.from, "Start after this time (RFC 3339) rather than now")
      .number("-n", next.count, 1, 100'000, "How many times to show");
}

void add_driver_commands(Syntax troupe) {
  auto& root = troupe.keep<std::optional<std::string>>();
  auto& id = troupe.keep<std::string>();
  auto group =
      troupe.command("runtime-driver", "List, check and describe runtime drivers").only_local();
  auto list = group.command("list", "List the drivers, and where each comes from",
                            [&](const auto& call) { return list_drivers(call, root); });
  auto check = group.command("validate", "Check the form of a driver's manifest",
                             [&](const auto& call) { return validate_driver(call, root, id); });
  auto describe = group.command("describe", "Show a driver's manifest",
                                [&](const auto& call) { return describe_driver(call, root, id); });
  for (auto command : {check, describe}) {
    command.option("--driver", id, "A driver's id, or a manifest file").required();
  }
  for (auto command : {list, check, describe}) {
    command.option("--project-root", root, "The project whose registry applies").existing_folder();
  }
}

void add_run_command(Syntax troupe) {
  auto& given = troupe.keep<RunOptions>();
  troupe
      .command("run", "Submit a run and wait for its end",
               [&](const auto& call) { return run(call, given); })
      .option("FOLDER", given.folder, about_folder)
      .takes(usage::Takes::folder)
      .option("--repo", given.repository,
              "Work on this OWNER/NAME or glob, and open a pull request")
      .excludes({"FOLDER"})
      .option("--branch", given.branch, "The base for --repo; by default the default branch")
      .option("--forge", given.forge, "The forge of --repo, where the config has several")
      .option("--task", given.task, "What to do")
      .option("--task-file", given.task_file, "Read the task from a file, or - for input")
      .takes(usage::Takes::file)
      .excludes({"--task"})
      .option("--flow", given.flow, "The flow to follow")
      .option("--command", given.command, "A slash command: 'NAME ARGS'")
      .option("--driver", given.driver, "The runtime driver")
      .option("--executable", given.executable, "The program that the driver starts")
      .takes(usage::Takes::file)
      .option("--model", given.model, "PROVIDER/MODEL")
      .option("--timeout", given.timeout, "A limit on wall time, such as 30m")
      .option("--node", given.node, "The name or a label of the nodes that may take it")
      .option("--trigger", given.trigger, "Run a cron rule now")
      .excludes({"FOLDER", "--repo", "--branch", "--forge", "--task", "--task-file", "--flow",
                 "--command", "--driver", "--executable", "--model", "--timeout", "--node"})
      .option("--key", given.key, "Submit nothing if a run already has this key")
      .flag("--detach", given.detach, "Print the run's id and do not wait");
}

void add_setup_command(Syntax troupe) {
  auto& given = troupe.keep<SetupOptions>();
  troupe
      .command("setup", "Run a project's set-up and its check, with no agent",
               [&](const auto& call) { return set_up(call, given); })
      .option("FOLDER", given.folder, about_folder)
      .takes(usage::Takes::folder)
      .option("--trigger", given.trigger, "Use the settings of this rule")
      .option("--repo", given.repository, "Set up the default branch of this OWNER/NAME")
      .excludes({"FOLDER"})
      .option("--forge", given.forge, "The forge of --repo, where the config has several");
}

void add_history_commands(Syntax troupe) {
  auto& filter = troupe.keep<Query>();
  auto states = reading::names_of<RunState>();
  states.emplace_back("open");
  troupe
      .command("runs", "List runs, newest first",
               [&](const auto& call) { return list_runs(call, filter); })
      .option("--state", filter["state"],
              "Only runs in this state, or `open` for all that have not ended")
      .offers(states)
      .option("--since", filter["since"], about_since)
      .option("--repo", filter["repository"], "Only runs on this OWNER/NAME")
      .option("--trigger", filter["trigger"], "Only runs of this rule")
      .option("--search", filter["search"],
              "Only runs whose title, place, state or cause has all these words")
      .option("--limit", filter["limit"], "At most this many; 50 by default")
      .takes(usage::Takes::number);
  troupe.run_command("show", "Show a run with its family and its timeline", show);
  troupe.run_command("wait", "Wait for the end of a run and its family", wait);
  auto& given = troupe.keep<LogOptions>();
  auto steps = troupe.run_command(
      "transcript", "Print what a run's agent said and did",
      [&](const auto& call, const auto& id) { return transcript(call, id, given); });
  auto output =
      troupe.run_command("logs", "Print a run's output",
                         [&](const auto& call, const auto& id) { return logs(call, id, given); });
  for (auto command : {steps, output}) {
    command.flag("-f,--follow", given.follow, "Go on until the run has ended")
        .number("--attempt", given.attempt, 1, 1'000'000, "By default the last");
  }
}

void add_result_commands(Syntax troupe) {
  troupe.run_command("diff", "Show what a run has changed, also while it is at work", diff);
  troupe.run_command("apply", "Apply changes that were kept back", [](const auto& call, auto& id) {
    return move_changes(call, id, ChangeIntent::apply);
  });
  troupe.run_command("undo", "Take applied changes back", [](const auto& call, auto& id) {
    return move_changes(call, id, ChangeIntent::undo);
  });
  struct Costs {
    std::string by = "day";
    int days = 30;
  };
  auto& given = troupe.keep<Costs>();
  troupe
      .command("costs", "Show what was spent on models",
               [&](const auto& call) { return costs(call, given.by, given.days); })
      .option("--by", given.by, "What to group by; by default the day")
      .one_of({"day", "trigger", "flow", "model", "repository"})
      .number("--days", given.days, 1, 36'500,
              "How many days to look back, today included; 30 by default");
}

void add_control_commands(Syntax troupe) {
  troupe.run_command("cancel", "Stop a run, or a root with its family", cancel);
  troupe.run_command("retry", "Queue a run that did not succeed again", retry);
  auto& given = troupe.keep<ContinueOptions>();
  troupe
      .run_command("continue", "Go on with a run's files and conversation, or answer its question",
                   [&](const auto& call, const auto& id) { return continue_run(call, id, given); })
      .option("--task", given.task, "What to tell the agent, such as the answer")
      .option("--usd", given.usd, "The most that it may spend; by default as before")
      .takes(usage::Takes::number)
      .option("--turns", given.turns, "The most model calls; by default as before")
      .takes(usage::Takes::number)
      .flag("--detach", given.detach, "Print the new run's id and do not wait");
  auto& text = troupe.keep<std::string>();
  troupe
      .run_command("say", "Send a message to an agent that is at work",
                   [&](const auto& call, const auto& id) { return say(call, id, text); })
      .option("TEXT", text, "The message")
      .required();
  auto& ending = troupe.keep<std::optional<std::string>>();
  troupe
      .run_command("collect", "End a manual run, from its exit marker or --status",
                   [&](const auto& call, const auto& id) { return collect(call, id, ending); })
      .option("--status", ending, "completed, failed or cancelled")
      .offers({"completed", "failed", "cancelled"});
  troupe.command("pause", "Start no more attempts", pause);
  auto& paused_rule = troupe.keep<std::optional<std::string>>();
  troupe
      .command("resume", "End a pause", [&](const auto& call) { return resume(call, paused_rule); })
      .option("--trigger", paused_rule, "Lift the pauses of this cron rule, and not the node's");
}

void add_node_commands(Syntax troupe) {
  auto& on_demand = troupe.keep<bool>();
  auto& format = troupe.keep<std::string>();
  troupe
      .command("node", "Run the node in the foreground",
               [&](const auto& call) {
                 return node(call, on_demand ? NodeMode::on_demand : NodeMode::service,
                             from_name<LogFormat>(format));
               })
      .only_local()
      .option("--log-format", format, "By default the config's logFormat")
      .one_of({"text", "json"})
      .flag("--on-demand", on_demand, "")
      .hidden();
  troupe.command("status", "Show the node's state", status);
  troupe.command("reload", "Make the node read its config again", reload);
  auto& name = troupe.keep<std::string>();
  auto& other = troupe.keep<std::string>();
  auto actors = troupe.command("actors", "Show the node's actors",
                               [&](const auto& call) { return list_actors(call, other); });
  auto kill = actors.command("kill", "Crash an actor, to see its supervisor restore it",
                             [&](const auto& call) { return kill_actor(call, name, other); });
  auto trace = actors.command("trace", "Follow the messages that an actor handles",
                              [&](const auto& call) { return trace_actor(call, name, other); });
  for (auto command : {kill, trace}) {
    command.option("NAME", name, "As `troupe actors` shows it").required();
  }
  for (auto command : {actors, kill, trace}) {
    command.option("--node", other, "Another node of the cluster");
  }
}

// The commands are added in the order in which `troupe --help` lists them.
void add_commands(Syntax troupe) {
  add_config_commands(troupe);
  add_driver_commands(troupe);
  add_run_command(troupe);
  add_setup_command(troupe);
  add_history_commands(troupe);
  add_result_commands(troupe);
  add_control_commands(troupe);
  add_delivery_commands(troupe);
  add_loop_commands(troupe);
  add_decision_commands(troupe);
  add_dispatch_command(troupe);
  troupe
      .command("mcp", "Serve an agent by the Model Context Protocol, on input and output",
               serve_mcp)
      .only_local();
  add_graph_command(troupe);
  add_exec_commands(troupe);
  add_node_commands(troupe);
  add_prune_command(troupe);
  add_backup_commands(troupe);
  add_cluster_commands(troupe);
  add_console_command(troupe);
  add_web_command(troupe);
  add_token_commands(troupe);
  add_usage_commands(troupe);
}

Exit report(const Failure& failure) {
  tell("troupe: " + failure.message);
  return exit_for(failure);
}

}  // namespace
}  // namespace troupe::cli

int main(int argc, char** argv) {
  using namespace troupe;
  try {
    const auto outcome = cli::Syntax::execute(argc, argv, cli::add_commands);
    return static_cast<int>(outcome ? *outcome : cli::report(outcome.error()));
  } catch (const std::exception& error) {
    return static_cast<int>(cli::report({Fault::internal, error.what()}));
  }
}
