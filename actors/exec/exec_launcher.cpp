#include "actors/exec/exec_launcher.hpp"

#include <cerrno>

#include "drivers/keeper/node_variables.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/secrets/secrets.hpp"

namespace troupe {
namespace {

Variables attempt_variables(const AttemptId& attempt, const RunSpec& spec,
                            const AttemptFolder& folder, bool sandboxed) {
  auto variables = node_variables_for(spec, {"HOME"});  // troupe-enter adds an image's own.
  if (sandboxed) {
    variables["HOME"] = folder.home();
    variables["GIT_DISCOVERY_ACROSS_FILESYSTEM"] = "1";
  }
  for (const auto& [name, value] : spec.env) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      variables[name] = *text;
    }
  }
  variables["PF_TASK_ID"] = attempt.run.text;
  variables["PF_WORKER_ATTEMPT"] = std::to_string(attempt.number);
  return variables;
}

void set_variables(Program& program, const Variables& variables) {
  for (const auto& [name, value] : variables) {
    program.env.push_back(name + '=' + value);
  }
}

class ExecLauncher {
 public:
  ExecLauncher(const OpenExec& exec, const Config& config, const KeeperServices& services)
      : receipt_(exec.receipt),
        spec_(exec.spec),
        config_(config),
        services_(services),
        folder_(exec_folder(config.state, receipt_.key)) {}

  Result<AttemptStatus> start_or_adopt() {
    const KeeperClaim claim{.folder = folder_,
                            .boot_id = receipt_.boot_id,
                            .began = receipt_.pids.has_value(),
                            .orphan_mark = mark(),
                            .joins_sandbox = receipt_.request.attempt.has_value()};
    return make_folder(folder_.root().parent_path()).and_then([&](Done) {
      return start_or_adopt_keeper(claim, {.prepare = [this] { return prepare(); }}, services_);
    });
  }

 private:
  // Every process of the exec starts with this variable.
  [[nodiscard]] std::string mark() const { return "TROUPE_EXEC=" + receipt_.key.text; }

  Result<PreparedStart> prepare() {
    const auto& request = receipt_.request;
    const auto time_left = receipt_.deadline - wall_time();
    if (receipt_.cancelled_by || (request.attempt && !spec_)) {
      return WorkerEnd{.stopped = StopCause::cancel};
    }
    if (time_left <= Duration::zero()) {
      return WorkerEnd{.stopped = StopCause::timeout};
    }
    if (request.argv.empty()) {
      return WorkerEnd{.refusal = Refusal{Reason::launch_failed, "its receipt is damaged"}};
    }
    // The shell only looks the program up, where it is to run, and reads no argument as a script.
    KeeperPlan plan{.folder = folder_.root(),
                    .worker = {.argv = {"/bin/sh", "-c", "exec \"$@\"", "troupe"}},
                    .stdout_log = folder_.stdout_log(),
                    .stderr_log = folder_.stderr_log(),
                    // The extra byte shows that the output was cut.
                    .max_output_bytes = max_exec_stream_bytes + 1,
                    .overflow = Overflow::drop_end,
                    .timeout = std::min(time_left, request.timeout),
                    .state = config_.state};
    plan.worker.argv.insert(plan.worker.argv.end(), request.argv.begin(), request.argv.end());
    if (request.attempt) {
      return prepare_in(*request.attempt, std::move(plan));
    }
    set_variables(plan.worker, node_variables({"HOME", "USER", "LOGNAME", "SHELL", "TMPDIR"}));
    plan.worker.env.push_back(mark());
    plan.worker.cwd = config_.root;
    return plan;
  }

  Result<PreparedStart> prepare_in(const AttemptId& attempt, KeeperPlan plan) {
    const AttemptFolder theirs(config_.state, attempt);
    const auto found = read_record(theirs.record(), WorkerKind::plain);
    if (!found) {
      return failure_of(found);
    }
    const auto record = found->value_or(KeeperRecord{});
    if (record.end) {
      return WorkerEnd{.stopped = StopCause::cancel};
    }
    if (record.pids.worker == 0) {
      return Transitioning{};  // The attempt's keeper is just starting.
    }
    std::error_code ignored;
    const auto workspace = spec_->folder ? std::filesystem::canonical(*spec_->folder, ignored)
                                         : theirs.scratch_workspace();
    plan.lifeline = theirs.control();
    plan.limits = spec_->limits;
    plan.secrets = granted_secrets(*spec_);
    auto& worker = plan.worker;
    set_variables(worker, attempt_variables(attempt, *spec_, theirs, record.sandboxed));
    if (record.sandboxed) {
      worker.argv.insert(worker.argv.begin(),
                         {services_.host.enter(), theirs.root(), workspace, mark()});
      worker.cwd = "/";
      plan.has_runner = true;
    } else {
      worker.env.push_back(mark());
      worker.cwd = workspace;
    }
    return plan;
  }

  const ExecReceipt& receipt_;
  const std::optional<RunSpec>& spec_;
  const Config& config_;
  const KeeperServices& services_;
  AttemptFolder folder_;
};

}  // namespace

AttemptFolder exec_folder(const std::filesystem::path& state, const ExecKey& key) {
  return AttemptFolder(execs_folder(state) / key.text);
}

Result<AttemptStatus> start_or_adopt_exec_keeper(const OpenExec& exec, const Config& config,
                                                 const KeeperServices& services) {
  return ExecLauncher(exec, config, services).start_or_adopt();
}

Result<ExecOutput> load_exec_output(const std::filesystem::path& state,
                                    const ExecReceipt& receipt) {
  const auto folder = exec_folder(state, receipt.key);
  ExecOutput output{.truncated = receipt.outcome.output_lost};
  for (const auto& [file, bytes] :
       {std::pair(folder.stdout_log(), &output.out), std::pair(folder.stderr_log(), &output.err)}) {
    auto stored = read_regular_file(file, max_exec_stream_bytes + 1);
    // An exec that did not complete may never have started, and then it has no logs.
    if (!stored && (errno != ENOENT || receipt.outcome.state == ExecState::completed)) {
      return system_failure("read " + file.string());
    }
    *bytes = std::move(stored).value_or("");
    output.truncated = output.truncated || bytes->size() > max_exec_stream_bytes;
    bytes->resize(std::min(bytes->size(), max_exec_stream_bytes));
  }
  return output;
}

}  // namespace troupe
