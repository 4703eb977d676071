#include "actors/worker/launch/attempt_launcher.hpp"

#include <functional>
#include <optional>
#include <utility>

#include "actors/checkout/forge_checkout.hpp"
#include "actors/worker/launch/attempt_evidence.hpp"
#include "actors/worker/launch/disk_check.hpp"
#include "actors/worker/launch/sandbox_command.hpp"
#include "drivers/posix/stopping.hpp"

namespace troupe {
namespace {

// Cancelling makes the step that it cuts short fail, and that failure is no refusal.
PreparedStart end_refused(Refusal refusal) {
  return work_is_cancelled() ? WorkerEnd{.stopped = StopCause::cancel}
                             : WorkerEnd{.refusal = std::move(refusal)};
}

// Only a storage failure can get better by waiting, so any other failure ends the attempt.
Result<PreparedStart> give_up(Reason reason, const Failure& failure) {
  if (failure.fault == Fault::storage) {
    return tl::unexpected(failure);
  }
  return end_refused({reason, failure.message});
}

Result<PreparedStart> after_disk_check(const Failure& failure) {
  return failure.fault == Fault::too_large ? give_up(Reason::low_disk, failure)
                                           : tl::unexpected(failure);
}

class AttemptLauncher {
 public:
  AttemptLauncher(const Assignment& job, const Config& config, const LaunchServices& services)
      : job_(job),
        config_(config),
        services_(services),
        host_(services.keepers.host),
        folder_(config.state, job.attempt) {}

  Result<AttemptStatus> start_or_adopt() {
    const KeeperClaim claim{.folder = folder_,
                            .kind = job_.kind,
                            .boot_id = job_.boot_id,
                            .began = job_.began,
                            .orphan_mark = orphan_mark(folder_)};
    const KeeperSteps steps{.prepare = [this] { return prepare(); },
                            .collect =
                                [this](Evidence evidence) {
                                  return collect_evidence(job_, config_.state, host_,
                                                          std::move(evidence));
                                }};
    auto status = start_or_adopt_keeper(claim, steps, services_.keepers);
    if (auto* evidence = status ? std::get_if<Evidence>(&*status) : nullptr) {
      evidence->retry_after = retry_after_;
    }
    return status;
  }

 private:
  Result<PreparedStart> prepare() {
    if (job_.cancel_requested) {
      return WorkerEnd{.stopped = StopCause::cancel};
    }
    const auto& disk = disk_.emplace(config_.state, folder_);
    if (needs_checkout(job_, config_.state)) {
      const auto ready = check_out();
      const CheckoutFolder checkout(config_.state, job_.lineage.root);
      if (const auto fits = disk.after_checkout(checkout.root, ready.has_value()); !fits) {
        return after_disk_check(fits.error());
      }
      if (!ready) {
        return end_without_checkout(ready.error());
      }
    }
    const auto context = check_launch(job_, config_, host_);
    auto launch = context ? plan_launch(*context, services_.sandbox_support) : failure_of(context);
    if (!launch) {
      return end_refused(launch.error());
    }
    if (const auto written = write_attempt_files(launch->attempt_files); !written) {
      return failure_of(written);
    }
    if (const auto written = write_family_files(*context); !written) {
      return give_up(Reason::launch_failed, written.error());
    }
    return prepare_worker(std::move(*launch), disk);
  }

  [[nodiscard]] Result<PreparedStart> prepare_worker(Launch launch, const DiskCheck& disk) const {
    if (job_.spec.review) {
      return WorkerEnd{.exit_code = 0};
    }
    if (!launch.plan) {
      return AwaitingPerson{};
    }
    const auto built = launch.sandbox ? wrap_in_sandbox(*launch.plan, *launch.sandbox) : Done{};
    if (const auto fits = disk.after_layer(built); !fits) {
      return after_disk_check(fits.error());
    }
    if (!built) {
      return give_up(Reason::sandbox_unavailable, built.error());
    }
    if (work_is_cancelled()) {
      return WorkerEnd{.stopped = StopCause::cancel};
    }
    return std::move(*launch.plan);
  }

  [[nodiscard]] ForgeResult<Done> check_out() const {
    return services_.forges.api(job_.spec.hosted->forge, config_).and_then([&](const auto& api) {
      return prepare_checkout(job_, *api, host_, config_.state);
    });
  }

  PreparedStart end_without_checkout(const ForgeError& error) {
    // A fork's commit can reach the base repository some seconds after its webhook was sent.
    constexpr int early_attempts = 5;
    const bool may_be_early = error.kind == ForgeError::Kind::absent && job_.spec.about &&
                              job_.spec.about->subject.kind == SubjectKind::pull_request &&
                              job_.attempt.number <= early_attempts;
    const auto reason = error.kind == ForgeError::Kind::transient || may_be_early
                            ? Reason::forge_unavailable
                            : Reason::checkout_failed;
    retry_after_ = error.retry_after;
    return end_refused({reason, error.message});
  }

  const Assignment& job_;
  const Config& config_;
  const LaunchServices& services_;
  const Host& host_;
  AttemptFolder folder_;
  std::optional<DiskCheck> disk_;        // It must last until the keeper has started.
  std::optional<Duration> retry_after_;  // A forge that refused the checkout asked for this delay.
};

}  // namespace

Result<AttemptStatus> start_or_adopt_attempt(const Assignment& job, const Config& config,
                                             const LaunchServices& services) {
  return AttemptLauncher(job, config, services).start_or_adopt();
}

}  // namespace troupe
