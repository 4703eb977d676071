// The command line: which words lead to which command.

#include <functional>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/setup/setup.hpp"

namespace troupe::cli {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(1);
    app_.set_version_flag("--version", "troupe " TROUPE_VERSION);
    add_common_options(app_);
    add_config_commands();
    add_driver_commands();
    add_run_command();
    add_history_commands();
    add_result_commands();
    add_control_commands();
    add_node_commands();
  }

  Outcome execute(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (!chosen_ && !app_.remaining().empty() && error.get_exit_code() != 0) {
        return fail(Fault::invalid, '"' + app_.remaining().front() +
                                        "\" is no command; `troupe --help` lists them");
      }
      return app_.exit(error) == 0 ? Exit::success : Exit::refused;
    }
    return chosen_();
  }

 private:
  void add_common_options(CLI::App& command) {
    command.add_option_function<std::string>(
        "-c,--config", [this](const std::string& file) { call_.config_file = file; },
        "The config file, in place of $TROUPE_CONFIG or ./troupe.yaml");
    command.add_flag_callback("--json", [this] { call_.json = true; }, "Print data as JSON");
  }

  CLI::App& add(CLI::App& parent, const char* name, const char* help,
                std::function<Outcome()> action) {
    auto& command = *parent.add_subcommand(name, help);
    add_common_options(command);
    // The innermost command comes last, and wins.
    command.preparse_callback(
        [this, action = std::move(action)](std::size_t) { chosen_ = action; });
    return command;
  }

  CLI::App& add_for_run(const char* name, const char* help, std::function<Outcome()> action) {
    auto& command = add(app_, name, help, std::move(action));
    command.add_option("ID", id_, "A run's id, or the start of it")->required();
    return command;
  }

  static CLI::Option* option(CLI::App& command, const char* name, std::optional<std::string>& value,
                             const char* help) {
    return command.add_option_function<std::string>(
        name, [&value](const std::string& given) { value = given; }, help);
  }

  void add_config_commands() {
    add(app_, "init", "Write a first config and flow", [this] { return init(call_); });
    add(app_, "doctor", "Check the config and the machine", [this] { return doctor(call_); });
    add(app_, "validate", "Check the config", [this] { return validate(call_); });
    add(app_, "triggers", "List the trigger rules", [this] { return list_triggers(call_); });
    auto& next = add(app_, "next", "Show when a cron rule fires",
                     [this] { return next_ticks(call_, id_, from_, count_); });
    next.add_option("ID", id_, "The rule's id")->required();
    option(next, "--from", from_, "Start after this time (RFC 3339) rather than now");
    next.add_option("-n", count_, "How many times to show")->check(CLI::Range(1, 100'000));
  }

  void add_driver_commands() {
    auto& group = add(app_, "runtime-driver", "List, check and describe runtime drivers", {});
    group.require_subcommand(1);
    auto& list = add(group, "list", "List the drivers, and where each comes from",
                     [this] { return list_drivers(call_, root_); });
    auto& check = add(group, "validate", "Check the form of a driver's manifest",
                      [this] { return validate_driver(call_, root_, id_); });
    auto& describe = add(group, "describe", "Show a driver's manifest",
                         [this] { return describe_driver(call_, root_, id_); });
    for (auto* command : {&check, &describe}) {
      command->add_option("--driver", id_, "A driver's id, or a manifest file")->required();
    }
    for (auto* command : {&list, &check, &describe}) {
      command
          ->add_option_function<std::string>(
              "--project-root", [this](const std::string& root) { root_ = root; },
              "The project whose registry applies")
          ->check(CLI::ExistingDirectory);
    }
  }

  void add_run_command() {
    auto& command =
        add(app_, "run", "Submit a run and wait for its end", [this] { return run(call_, run_); });
    auto* task = option(command, "--task", run_.task, "What to do");
    const auto described = {
        option(command, "FOLDER", run_.folder, "The workspace; by default the current folder"),
        task,
        option(command, "--task-file", run_.task_file, "Read the task from a file, or - for input")
            ->excludes(task),
        option(command, "--flow", run_.flow, "The flow to follow"),
        option(command, "--command", run_.command, "A slash command: 'NAME ARGS'"),
        option(command, "--driver", run_.driver, "The runtime driver"),
        option(command, "--executable", run_.executable, "The program that the driver starts"),
        option(command, "--model", run_.model, "PROVIDER/MODEL"),
        option(command, "--timeout", run_.timeout, "A limit on wall time, such as 30m"),
    };
    auto* trigger = option(command, "--trigger", run_.trigger, "Run a cron rule now");
    for (auto* other : described) {
      trigger->excludes(other);
    }
    option(command, "--key", run_.key, "Submit nothing if a run already has this key");
    command.add_flag("--detach", run_.detach, "Print the run's id and do not wait");
  }

  void add_history_commands() {
    auto& runs = add(app_, "runs", "List runs, newest first",
                     [this] { return list_runs(call_, state_, limit_); });
    runs.add_option("--state", state_, "Only runs in this state");
    runs.add_option("--limit", limit_, "At most this many; 50 by default");
    add_for_run("show", "Show a run with its timeline", [this] { return show(call_, id_); });
    add_for_run("wait", "Wait for a run's end", [this] { return wait(call_, id_); });
    auto& output =
        add_for_run("logs", "Print a run's output", [this] { return logs(call_, id_, logs_); });
    output.add_flag("-f,--follow", logs_.follow, "Go on until the run has ended");
    output
        .add_option_function<int>(
            "--attempt", [this](int number) { logs_.attempt = number; }, "By default the last")
        ->check(CLI::PositiveNumber);
  }

  void add_result_commands() {
    add_for_run("diff", "Show what a run changed", [this] { return diff(call_, id_); });
    add_for_run("apply", "Apply changes that were kept back",
                [this] { return move_changes(call_, id_, ChangeIntent::apply); });
    add_for_run("undo", "Take applied changes back",
                [this] { return move_changes(call_, id_, ChangeIntent::undo); });
    auto& spending = add(app_, "costs", "Show what was spent on models",
                         [this] { return costs(call_, by_, days_); });
    spending.add_option("--by", by_, "What to group by; by default the day")
        ->check(CLI::IsMember({"day", "trigger", "flow", "model", "repository"}));
    spending
        .add_option("--days", days_, "How many days to look back, today included; 30 by default")
        ->check(CLI::Range(1, 36'500));
  }

  void add_control_commands() {
    add_for_run("cancel", "Stop a run", [this] { return cancel(call_, id_); });
    add_for_run("retry", "Queue a run that did not succeed again",
                [this] { return retry(call_, id_); });
    option(add_for_run("collect", "End a manual run, from its exit marker or --status",
                       [this] { return collect(call_, id_, status_); }),
           "--status", status_, "completed, failed or cancelled");
    add(app_, "pause", "Start no more attempts", [this] { return pause(call_); });
    add(app_, "resume", "End a pause", [this] { return resume(call_); });
  }

  void add_node_commands() {
    add(app_, "node", "Run the node in the foreground", [this] {
      return node(call_, mode_);
    }).add_flag_callback("--on-demand", [this] {
        mode_ = NodeMode::on_demand;
      })->group("");
    add(app_, "status", "Show the node's state", [this] { return status(call_); });
    add(app_, "reload", "Make the node read its config again", [this] { return reload(call_); });
    auto& actors =
        add(app_, "actors", "Show the node's actors", [this] { return list_actors(call_); });
    add(actors, "kill", "Crash an actor, to see its supervisor restore it",
        [this] { return kill_actor(call_, id_); })
        .add_option("NAME", id_, "As `troupe actors` shows it")
        ->required();
  }

  CLI::App app_{"Troupe runs coding agents while nobody watches.", "troupe"};
  std::function<Outcome()> chosen_;
  Invocation call_;
  std::string id_;
  std::string state_;
  std::string limit_;
  std::optional<std::string> from_;
  std::optional<std::string> status_;
  int count_ = 5;
  std::string by_ = "day";
  int days_ = 30;
  ProjectRoot root_;
  RunOptions run_;
  LogOptions logs_;
  NodeMode mode_ = NodeMode::service;
};

Exit report(const Failure& failure) {
  tell("troupe: " + failure.message);
  const bool callers_fault = failure.fault == Fault::invalid || failure.fault == Fault::not_found ||
                             failure.fault == Fault::conflict;
  return callers_fault ? Exit::refused : Exit::unsuccessful;
}

}  // namespace
}  // namespace troupe::cli

int main(int argc, char** argv) {
  using namespace troupe;
  try {
    const auto outcome = cli::CommandLine().execute(argc, argv);
    return static_cast<int>(outcome ? *outcome : cli::report(outcome.error()));
  } catch (const std::exception& error) {
    return static_cast<int>(cli::report({Fault::internal, error.what()}));
  }
}
