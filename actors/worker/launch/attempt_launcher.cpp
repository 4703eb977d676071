// Starting exactly once. Whoever holds the attempt folder's lock may act on it, and a keeper holds
// it for life. Nothing starts before process.json is there, and nothing starts once it is.

#include "actors/worker/launch/attempt_launcher.hpp"

#include <cerrno>

#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <unistd.h>

#include "actors/checkout/forge_checkout.hpp"
#include "drivers/attempts/exit_marker.hpp"
#include "drivers/attempts/outbox.hpp"
#include "drivers/keeper/disk_usage.hpp"
#include "drivers/keeper/ranking.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/posix/folder_lock.hpp"
#include "drivers/posix/stopping.hpp"
#include "drivers/secrets/secret_mask.hpp"
#include "drivers/secrets/secrets.hpp"
#include "drivers/state/caches.hpp"
#include "drivers/workspace/folder_copy.hpp"
#include "drivers/workspace/tree_sync.hpp"

namespace troupe {
namespace {

class AttemptLauncher {
 public:
  AttemptLauncher(const Assignment& job, const Config& config, const LaunchServices& services)
      : job_(job), config_(config), services_(services), folder_(config.state, job.attempt) {}

  Result<AttemptStatus> start_or_adopt() {
    const auto lock =
        make_folder(folder_.root()).and_then([&](Done) { return open_folder(folder_.root()); });
    if (!lock) {
      return failure_of(lock);
    }
    if (::flock(lock->get(), LOCK_EX | LOCK_NB) != 0) {
      return errno == EWOULDBLOCK ? observe_keeper() : system_failure("lock the attempt's folder");
    }
    const auto record = read_record(folder_.record(), job_.kind);
    if (!record) {
      return failure_of(record);
    }
    // A record may not have survived a reboot, so then its absence proves nothing.
    if (*record || job_.began || rebooted()) {
      return gather(record->value_or(KeeperRecord{.kind = job_.kind}));
    }
    return start(*lock);
  }

 private:
  [[nodiscard]] bool rebooted() const { return job_.boot_id != services_.host.boot_id; }

  Result<AttemptStatus> start(const Fd& lock) {
    if (job_.cancel_requested) {
      return end_unstarted({.stopped = StopCause::cancel});
    }
    // While the node writes for this run, it is in the ranking for the disk as an unmeasured job.
    // So the keepers give it time to take back what does not fit, before they end a job for that.
    Ranking ranking(config_.state, 0);
    ranking.enter(Ranking::Table::memory, 0);
    const auto files = job_files_from_now(folder_, std::nullopt);
    if (needs_checkout(job_, config_.state)) {
      const auto ready = check_out();
      const bool mirror_is_too_large = !ready && mirror_has_filled_the_disk(files);
      if (const CheckoutFolder checkout(config_.state, job_.lineage.root);
          mirror_is_too_large || has_filled_the_disk(files, checkout.root)) {
        return end_without_room(remove_tree(checkout.root));
      }
      if (!ready) {
        return end_without_checkout(ready.error());
      }
    }
    const auto context = check_launch(job_, config_, services_.host);
    auto launch = context ? plan_launch(*context, services_) : failure_of(context);
    if (!launch) {
      return end_unstarted({.refusal = launch.error()});
    }
    if (const auto written = write_attempt_files(launch->attempt_files); !written) {
      return failure_of(written);
    }
    if (const auto written = write_family_files(*context); !written) {
      return give_up(Reason::launch_failed, written.error());
    }
    if (job_.spec.review) {
      return end_unstarted({.exit_code = 0});
    }
    auto& plan = launch->plan;
    if (!plan) {
      return AwaitingPerson{};
    }
    const auto boxed = launch->sandbox ? wrap_in_sandbox(*plan, *launch->sandbox) : Done{};
    if ((!boxed && boxed.error().message == layers::copy_does_not_fit) ||
        has_filled_the_disk(files, folder_.layer())) {
      return end_without_room(discard_layer(folder_.layer()));
    }
    if (!boxed) {
      return give_up(Reason::sandbox_unavailable, boxed.error());
    }
    if (work_is_cancelled()) {
      return end_unstarted({.stopped = StopCause::cancel});
    }
    launched_ = true;
    return start_keeper(services_, *plan, lock).and_then([&](Done) { return observe_keeper(); });
  }

  [[nodiscard]] ForgeResult<Done> check_out() const {
    return services_.forges->api(job_.spec.hosted->forge, config_).and_then([&](const auto& api) {
      return prepare_checkout(job_, *api, services_.host, config_.state);
    });
  }

  Result<AttemptStatus> end_without_checkout(const ForgeError& error) {
    // A fork's commit can reach the base repository some seconds after its webhook was sent.
    constexpr int early_attempts = 5;
    const bool may_be_early = error.kind == ForgeError::Kind::absent && job_.spec.about &&
                              job_.spec.about->subject.kind == SubjectKind::pull_request &&
                              job_.attempt.number <= early_attempts;
    const auto reason = error.kind == ForgeError::Kind::transient || may_be_early
                            ? Reason::forge_unavailable
                            : Reason::checkout_failed;
    return end_unstarted({.refusal = Refusal{reason, error.message}}, error.retry_after);
  }

  // Waiting would not help such a run, and its copy would hold up all others.
  [[nodiscard]] bool has_filled_the_disk(const JobFiles& files,
                                         const std::filesystem::path& copy) const {
    const auto disk = free_idle_caches(config_.state).bytes;
    return disk.is_short() && DiskWalk(files, copy).complete().bytes > disk.floor;
  }

  // While there are other caches to remove, a later attempt may find the room.
  [[nodiscard]] bool mirror_has_filled_the_disk(const JobFiles& files) const {
    const auto disk = disk_room(config_.state).bytes;
    const auto caches = disk.is_short() ? list_caches(config_.state) : std::vector<Cache>{};
    if (caches.size() != 1 ||
        DiskWalk(files, caches.front().folder).complete().bytes <= disk.floor) {
      return false;
    }
    // The children of a git that has failed hold the lock a moment longer, which prevents removal.
    static_cast<void>(lock_folder(caches.front().folder, std::chrono::seconds(5)));
    return true;
  }

  Result<AttemptStatus> end_without_room(const Result<Done>& copy_removed) {
    free_idle_caches(config_.state);  // A discarded layer leaves its copy in the cache.
    return copy_removed.and_then([&](Done) {
      return end_unstarted(
          {.refusal = Refusal{Reason::low_disk, std::string(layers::copy_does_not_fit)}});
    });
  }

  // Only a disk can get better by waiting.
  Result<AttemptStatus> give_up(Reason reason, const Failure& failure) {
    return failure.fault == Fault::storage
               ? tl::unexpected(failure)
               : end_unstarted({.refusal = Refusal{reason, failure.message}});
  }

  // Written where a keeper would write it, so that nobody can start the attempt afterwards.
  Result<AttemptStatus> end_unstarted(WorkerEnd end, std::optional<Duration> retry_after = {}) {
    if (end.refusal && work_is_cancelled()) {  // Cancelling makes the step that it cuts short fail.
      end = {.stopped = StopCause::cancel};
    }
    end.at = wall_time();
    const KeeperRecord record{.kind = job_.kind, .end = std::move(end)};
    return RecordFile::create(folder_.record(), record).map([&](const RecordFile&) {
      return AttemptStatus(Evidence{.record = record, .retry_after = retry_after});
    });
  }

  Result<AttemptStatus> observe_keeper() {
    const auto found = read_record(folder_.record(), job_.kind);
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

  Result<AttemptStatus> gather(const KeeperRecord& record) {
    // A worker dies with its keeper, but its descendants pass to init.
    if (!record.end && !rebooted() && kill_orphans(orphan_mark(folder_))) {
      return Transitioning{};
    }
    if (job_.spec.image && (record.sandboxed || !record.end)) {
      clear_container();
    }
    if (!record.end) {
      mask_file(folder_.report(), granted_secrets(job_.spec));
    }
    const bool layered =
        job_.lineage.role != Role::pass && ::access(folder_.layer().c_str(), F_OK) == 0;
    if (const auto synced = layered ? sync_layer() : Done{}; !synced) {
      return failure_of(synced);
    }
    return read_marker(folder_.marker()).map([&](const std::optional<ExitMarker>& marker) {
      const Evidence evidence{.record = record,
                              .marker = marker,
                              .rebooted = rebooted(),
                              .layered = layered,
                              .has_outbox = !is_outbox_empty(folder_)};
      drop_family_files(job_, evidence, config_.state);
      return AttemptStatus(evidence);
    });
  }

  // A stored verdict has the job's files applied, so a power loss must not tear them afterwards.
  // Reading the changes puts them on the disk. If that fails, the publisher tries again.
  [[nodiscard]] Result<Done> sync_layer() const {
    return close_layer(folder_.layer()) ? Done{} : layers::sync_tree(folder_.layer());
  }

  // Podman removes a container that has ended, unless it was killed itself. The verdict stands
  // either way.
  void clear_container() const {
    const auto name = container_name(job_.attempt);
    if (const auto removed = remove_container(services_.host, name); !removed) {
      spdlog::warn("the container {} may be left: {}", name, removed.error().message);
    }
  }

  const Assignment& job_;
  const Config& config_;
  const LaunchServices& services_;
  AttemptFolder folder_;
  bool launched_ = false;
};

}  // namespace

Result<AttemptStatus> start_or_adopt_attempt(const Assignment& job, const Config& config,
                                             const LaunchServices& services) {
  return AttemptLauncher(job, config, services).start_or_adopt();
}

}  // namespace troupe
