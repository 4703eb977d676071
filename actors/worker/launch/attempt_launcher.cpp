#include "actors/worker/launch/attempt_launcher.hpp"

#include <functional>
#include <optional>
#include <utility>

#include "actors/checkout/forge_checkout.hpp"
#include "actors/worker/launch/attempt_evidence.hpp"
#include "actors/worker/launch/disk_check.hpp"
#include "actors/worker/launch/project_step.hpp"
#include "actors/worker/launch/sandbox_command.hpp"
#include "drivers/attempts/inbox.hpp"
#include "drivers/posix/stopping.hpp"

namespace troupe {
namespace {

Result<PreparedStart> after_disk_check(const Failure& failure) {
  return failure.fault == Fault::too_large ? stop_failed(Reason::low_disk, failure).value()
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
    return status.map([&](AttemptStatus& seen) {
      return with_project_status(std::move(seen), job_, folder_, services_.keepers);
    });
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
      if (const auto& unwanted = *ready) {
        return stop_refused({Reason::cancelled, *unwanted}).value();
      }
    }
    auto context = check_launch(job_, config_, host_);
    if (const auto ready = context ? prepare_project(*context, services_) : Done{}; !ready) {
      return ready.error();
    }
    auto launch = context ? plan_launch(*context, services_.sandbox_support) : failure_of(context);
    if (!launch) {
      return stop_refused(launch.error()).value();
    }
    if (const auto written = write_attempt_files(launch->attempt_files).and_then([&](Done) {
          return fill_inbox(folder_, job_.messages);
        });
        !written) {
      return failure_of(written);
    }
    if (const auto written = write_family_files(*context); !written) {
      return stop_failed(Reason::launch_failed, written.error()).value();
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
      return stop_failed(Reason::sandbox_unavailable, built.error()).value();
    }
    if (work_is_cancelled()) {
      return WorkerEnd{.stopped = StopCause::cancel};
    }
    return std::move(*launch.plan);
  }

  [[nodiscard]] ForgeResult<std::optional<std::string>> check_out() const {
    return services_.forges.api(job_.spec.hosted->forge, config_).and_then([&](const auto& api) {
      return prepare_checkout(job_, *api, host_, config_);
    });
  }

  Result<PreparedStart> end_without_checkout(const ForgeError& error) {
    // A fork's commit can reach the base repository some seconds after its webhook was sent.
    constexpr int early_attempts = 5;
    const bool may_be_early = error.kind == ForgeError::Kind::absent && job_.spec.about &&
                              job_.spec.about->subject.kind == SubjectKind::pull_request &&
                              job_.attempt.number <= early_attempts;
    const auto reason = error.kind == ForgeError::Kind::transient || may_be_early
                            ? Reason::forge_unavailable
                            : Reason::checkout_failed;
    retry_after_ = error.retry_after;
    return stop_refused({reason, error.message}).value();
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
