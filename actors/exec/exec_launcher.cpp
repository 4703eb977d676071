// An exec starts at most once, by the same lock and record as an attempt.

#include "actors/exec/exec_launcher.hpp"

#include <cerrno>

#include <sys/file.h>

#include "actors/worker/launch/node_variables.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/posix/process_tree.hpp"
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
  ExecLauncher(const OpenExec& exec, const Config& config, const LaunchServices& services)
      : receipt_(exec.receipt),
        spec_(exec.spec),
        config_(config),
        services_(services),
        folder_(exec_folder(config.state, receipt_.key)) {}

  Result<AttemptStatus> start_or_adopt() {
    const auto lock = make_folder(folder_.root().parent_path())
                          .and_then([&](Done) { return make_folder(folder_.root()); })
                          .and_then([&](Done) { return open_folder(folder_.root()); });
    if (!lock) {
      return failure_of(lock);
    }
    if (::flock(lock->get(), LOCK_EX | LOCK_NB) != 0) {
      return errno == EWOULDBLOCK ? observe_keeper() : system_failure("lock the exec's folder");
    }
    return read_record(folder_.record(), WorkerKind::plain)
        .and_then([&](const std::optional<KeeperRecord>& record) -> Result<AttemptStatus> {
          return record || receipt_.pids || rebooted() ? gather(record.value_or(KeeperRecord{}))
                                                       : start(*lock);
        });
  }

 private:
  [[nodiscard]] bool rebooted() const { return receipt_.boot_id != services_.host.boot_id; }

  // Every process of the exec starts with this variable.
  [[nodiscard]] std::string mark() const { return "TROUPE_EXEC=" + receipt_.key.text; }

  Result<AttemptStatus> start(const Fd& lock) {
    const auto& request = receipt_.request;
    const auto time_left = receipt_.deadline - wall_time();
    if (receipt_.cancelled_by || (request.attempt && !spec_)) {
      return end_unstarted({.stopped = StopCause::cancel});
    }
    if (time_left <= Duration::zero()) {
      return end_unstarted({.stopped = StopCause::timeout});
    }
    if (request.argv.empty()) {
      return end_unstarted({.refusal = Refusal{Reason::launch_failed, "its receipt is damaged"}});
    }
    // The shell only looks the program up, where it is to run, and reads no argument as a script.
    KeeperPlan plan{.folder = folder_.root(),
                    .worker = {.argv = {"/bin/sh", "-c", "exec \"$@\"", "troupe"}},
                    .stdout_log = folder_.stdout_log(),
                    .stderr_log = folder_.stderr_log(),
                    .max_output_bytes = max_exec_stream_bytes + 1,  // Which shows an excess.
                    .overflow = Overflow::drop_end,
                    .timeout = std::min(time_left, request.timeout),
                    .state = config_.state};
    plan.worker.argv.insert(plan.worker.argv.end(), request.argv.begin(), request.argv.end());
    if (request.attempt) {
      return start_in(*request.attempt, std::move(plan), lock);
    }
    set_variables(plan.worker, node_variables({"HOME", "USER", "LOGNAME", "SHELL", "TMPDIR"}));
    plan.worker.env.push_back(mark());
    plan.worker.cwd = config_.root;
    return launch(plan, lock);
  }

  Result<AttemptStatus> start_in(const AttemptId& attempt, KeeperPlan plan, const Fd& lock) {
    const AttemptFolder theirs(config_.state, attempt);
    const auto found = read_record(theirs.record(), WorkerKind::plain);
    if (!found) {
      return failure_of(found);
    }
    const auto record = found->value_or(KeeperRecord{});
    if (record.end) {
      return end_unstarted({.stopped = StopCause::cancel});
    }
    if (record.pids.worker == 0) {
      return Transitioning{};  // It is just starting.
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
    return launch(plan, lock);
  }

  Result<AttemptStatus> launch(const KeeperPlan& plan, const Fd& lock) {
    return start_keeper(services_, plan, lock).and_then([&](Done) { return observe_keeper(); });
  }

  Result<AttemptStatus> end_unstarted(WorkerEnd end) {
    end.at = wall_time();
    const KeeperRecord record{.end = std::move(end)};
    return RecordFile::create(folder_.record(), record).map([&](const RecordFile&) {
      return AttemptStatus(Evidence{.record = record});
    });
  }

  Result<AttemptStatus> observe_keeper() {
    return read_record(folder_.record(), WorkerKind::plain)
        .map([&](const std::optional<KeeperRecord>& found) -> AttemptStatus {
          const auto record = found.value_or(KeeperRecord{});
          if (record.end) {
            return gather(record);
          }
          return record.pids.worker == 0 ? AttemptStatus(Transitioning{})
                                         : Running{.pids = record.pids};
        });
  }

  // In a sandbox, a process can pass to the attempt's runner rather than to the exec's keeper.
  [[nodiscard]] AttemptStatus gather(const KeeperRecord& record) const {
    const bool may_have_orphans = !record.end || receipt_.request.attempt;
    // troupe-enter outlives a lost keeper by a moment, in which its command may yet start.
    const bool entering = !record.end && has_argument(record.pids.worker, mark());
    if (may_have_orphans && !rebooted() && (kill_orphans(mark()) || entering)) {
      return Transitioning{};
    }
    return Evidence{.record = record, .rebooted = rebooted()};
  }

  const ExecReceipt& receipt_;
  const std::optional<RunSpec>& spec_;
  const Config& config_;
  const LaunchServices& services_;
  AttemptFolder folder_;
};

}  // namespace

AttemptFolder exec_folder(const std::filesystem::path& state, const ExecKey& key) {
  return AttemptFolder(execs_folder(state) / key.text);
}

Result<AttemptStatus> look_at_exec(const OpenExec& exec, const Config& config,
                                   const LaunchServices& services) {
  return ExecLauncher(exec, config, services).start_or_adopt();
}

Result<ExecOutput> load_exec_output(const std::filesystem::path& state,
                                    const ExecReceipt& receipt) {
  const auto folder = exec_folder(state, receipt.key);
  ExecOutput output{.truncated = receipt.outcome.output_lost};
  for (const auto& [file, bytes] :
       {std::pair(folder.stdout_log(), &output.out), std::pair(folder.stderr_log(), &output.err)}) {
    auto stored = read_regular_file(file, max_exec_stream_bytes + 1);
    // One that ended in another way may never have started.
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
