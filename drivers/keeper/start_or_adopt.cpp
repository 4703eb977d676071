#include "drivers/keeper/start_or_adopt.hpp"

#include <cerrno>
#include <csignal>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "drivers/posix/files.hpp"
#include "drivers/posix/process_tree.hpp"

namespace troupe {
namespace {

// The FIFO is opened for writing too, so that the keeper never reads an end of file from it.
Result<Fd> control_descriptor(const std::filesystem::path& fifo) {
  const bool exists = ::mkfifo(fifo.c_str(), 0600) == 0 || errno == EEXIST;
  Fd fd(exists ? ::open(fifo.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1);
  if (!fd) {
    return system_failure("create " + fifo.string());
  }
  return fd;
}

// Starts a keeper that inherits `lock`, and waits until it has begun.
Result<Done> start_keeper(const KeeperServices& services, const KeeperPlan& plan, const Fd& lock) {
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
  const int complaints = handshake->writer.get();
  static_assert(keeper_fd::plan == 0 && keeper_fd::lock == 3 && keeper_fd::control == 4);
  // The argument is only for people who read a list of processes.
  const auto pid =
      start_independent({.argv = {services.host.keeper(), plan.folder.filename()}, .cwd = "/"},
                        {plan_fd->get(), complaints, complaints, lock.get(), control->get()});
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

// Kills the processes that have this NAME=VALUE and their descendants, and says whether there were
// any. They are not sought by pid, since a pid may by now belong to another process.
bool kill_orphans(const std::string& mark) {
  bool any = false;
  for (const pid_t pid : processes_marked(mark)) {
    any = (pid != ::getpid() && ::kill(pid, SIGKILL) == 0) || any;
  }
  return any;
}

class KeeperLauncher {
 public:
  KeeperLauncher(const KeeperClaim& claim, const KeeperSteps& steps, const KeeperServices& services)
      : claim_(claim), steps_(steps), services_(services) {}

  Result<AttemptStatus> start_or_adopt() {
    const auto& folder = claim_.folder.root();
    auto lock = make_folder(folder).and_then([&](Done) { return open_folder(folder); });
    if (!lock) {
      return failure_of(lock);
    }
    lock_ = std::move(*lock);
    if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
      return errno == EWOULDBLOCK ? observe_keeper() : system_failure("lock " + folder.string());
    }
    const auto record = read_record(claim_.folder.record(), claim_.kind);
    if (!record) {
      return failure_of(record);
    }
    // A record may not have survived a reboot, so then its absence proves nothing.
    if (*record || claim_.began || rebooted()) {
      return gather(record->value_or(KeeperRecord{.kind = claim_.kind}));
    }
    return steps_.prepare().and_then([this](const PreparedStart& prepared) {
      return std::visit([this](const auto& start) { return this->carry_out(start); }, prepared);
    });
  }

 private:
  [[nodiscard]] bool rebooted() const { return claim_.boot_id != services_.host.boot_id; }

  Result<AttemptStatus> carry_out(const KeeperPlan& plan) {
    launched_ = true;
    return start_keeper(services_, plan, lock_).and_then([&](Done) { return observe_keeper(); });
  }

  // The end is written where a keeper would write it, so that nobody can start the work afterwards.
  [[nodiscard]] Result<AttemptStatus> carry_out(WorkerEnd end) const {
    end.at = wall_time();
    const KeeperRecord record{.kind = claim_.kind, .end = std::move(end)};
    return RecordFile::create(claim_.folder.record(), record).map([&](const RecordFile&) {
      return AttemptStatus(Evidence{.record = record});
    });
  }

  static Result<AttemptStatus> carry_out(SettingUp status) { return status; }
  static Result<AttemptStatus> carry_out(Transitioning status) { return status; }
  static Result<AttemptStatus> carry_out(AwaitingPerson status) { return status; }

  [[nodiscard]] Result<AttemptStatus> observe_keeper() const {
    const auto found = read_record(claim_.folder.record(), claim_.kind);
    if (!found) {
      return failure_of(found);
    }
    if (launched_ && !*found) {
      return fail(Fault::storage, "the keeper ended before it began");
    }
    const auto record = found->value_or(KeeperRecord{});
    if (record.end) {
      return gather(record);
    }
    if (record.pids.worker == 0) {
      return Transitioning{};
    }
    return Running{.pids = record.pids, .adopted = !launched_};
  }

  [[nodiscard]] Result<AttemptStatus> gather(const KeeperRecord& record) const {
    if (!rebooted() && clears_orphans(record)) {
      return Transitioning{};
    }
    Evidence evidence{.record = record, .rebooted = rebooted()};
    if (!steps_.collect) {
      return evidence;
    }
    return steps_.collect(std::move(evidence)).map([](Evidence collected) {
      return AttemptStatus(std::move(collected));
    });
  }

  // Kills the work's orphans, and says whether any process of the work may still be alive. A worker
  // dies with its keeper, but its descendants pass to init, or to the runner of a joined sandbox.
  [[nodiscard]] bool clears_orphans(const KeeperRecord& record) const {
    if (record.end && !claim_.joins_sandbox) {
      return false;
    }
    // troupe-enter outlives a lost keeper by a moment, in which its command may yet start.
    const bool entering =
        claim_.joins_sandbox && !record.end && has_argument(record.pids.worker, claim_.orphan_mark);
    return kill_orphans(claim_.orphan_mark) || entering;
  }

  const KeeperClaim& claim_;
  const KeeperSteps& steps_;
  const KeeperServices& services_;
  Fd lock_;
  bool launched_ = false;
};

}  // namespace

Result<AttemptStatus> start_or_adopt_keeper(const KeeperClaim& claim, const KeeperSteps& steps,
                                            const KeeperServices& services) {
  return KeeperLauncher(claim, steps, services).start_or_adopt();
}

}  // namespace troupe
