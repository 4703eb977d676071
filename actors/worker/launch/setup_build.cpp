#include "actors/worker/launch/setup_build.hpp"

#include <csignal>

#include <fmt/format.h>

#include "actors/checkout/forge_checkout.hpp"
#include "actors/worker/launch/sandbox_command.hpp"
#include "actors/worker/project/project_record.hpp"
#include "actors/worker/verdicts.hpp"
#include "drivers/attempts/logs.hpp"
#include "drivers/posix/folder_lock.hpp"
#include "drivers/secrets/encoded_secrets.hpp"
#include "drivers/secrets/secrets.hpp"
#include "drivers/setup_json.hpp"
#include "drivers/store/codecs.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/remarks.hpp"
#include "drivers/workspace/setup_layer.hpp"
#include "drivers/workspace/tree.hpp"
#include "messages/network_advice.hpp"
#include "messages/text/strings.hpp"

namespace troupe {

// Whoever finishes a build learns this much of it from its folder.
struct BuildPlan {
  std::filesystem::path layer;
  bool is_shared = false;
  Network network;
  std::string boot_id;
  std::optional<std::string> container;
  std::string variables;  // This is a stored RunSpec with only `env`, which names the secrets.
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(BuildPlan, layer, is_shared, network, boot_id,
                                                container, variables)

namespace {

namespace fs = std::filesystem;

constexpr std::size_t quoted_log_bytes = 1500;
constexpr std::size_t max_dropped_names = 100;

struct BuildFolder : AttemptFolder {
  using AttemptFolder::AttemptFolder;

  [[nodiscard]] fs::path plan() const { return root() / "build.json"; }
  [[nodiscard]] fs::path outcome() const { return root() / "outcome.json"; }
  [[nodiscard]] fs::path checkout() const { return root() / "checkout"; }
  [[nodiscard]] fs::path draft() const { return root() / "draft"; }
  [[nodiscard]] fs::path finishing() const { return root() / "finishing"; }  // This is only a lock.
};

KeeperClaim claim_on(const BuildFolder& folder, const BuildPlan& plan, bool began) {
  return {.folder = folder,
          .boot_id = plan.boot_id,
          .began = began,
          .orphan_mark = orphan_mark(folder)};
}

// The job's plain variables may choose its tools, so a shared build has those too.
Assignment build_job(const BuildOrder& order, const Assignment& attempt) {
  const auto& setup = attempt.spec.setup.value();
  Assignment job{.attempt = {{label(attempt.attempt) + '-' + order.folder.filename().string()}, 1},
                 .lineage = {.role = Role::check, .root = attempt.lineage.root},
                 .spec = check_spec(attempt.spec, CheckTarget::base)};
  job.spec.timeout = setup.timeout;
  if (order.is_shared) {
    job.spec.network = setup.network;
    std::erase_if(job.spec.env, [](const auto& variable) {
      return std::holds_alternative<SecretRef>(variable.second);
    });
    for (const auto& [name, value] : setup.env) {
      job.spec.env[name] = value;
    }
  }
  return job;
}

LaunchStep<fs::path> check_out_trusted(const BuildFolder& folder, const LaunchContext& attempt,
                                       const TrustedProject& project, ForgeClients& forges) {
  const auto& hosted = attempt.job.spec.hosted.value();
  const auto work = folder.checkout() / "work";
  const auto made = forges.api(hosted.forge, attempt.config).and_then([&](const auto& api) {
    return check_out_commit(hosted, project.commit, work, *api, attempt.host, attempt.config.state);
  });
  if (!made) {
    const bool may_pass = made.error().kind == ForgeError::Kind::transient;
    return stop_refused(
        {may_pass ? Reason::forge_unavailable : Reason::checkout_failed, made.error().message});
  }
  return layers::real_path(work);
}

LaunchStep<KeeperPlan> plan_build(const LaunchContext& context, const LaunchServices& services) {
  auto launch = plan_launch(context, services.sandbox_support);
  if (!launch) {
    return stop_refused(launch.error());
  }
  const auto built = write_attempt_files(launch->attempt_files).and_then([&](Done) {
    return wrap_in_sandbox(launch->plan.value(), launch->sandbox.value());
  });
  if (!built) {
    return stop_failed(
        built.error().fault == Fault::too_large ? Reason::low_disk : Reason::sandbox_unavailable,
        built.error());
  }
  return std::move(*launch->plan);
}

void clear_build(const BuildFolder& folder) {
  for (const auto& part :
       {folder.layer(), folder.checkout(), folder.draft(), folder.job(), folder.temporary()}) {
    static_cast<void>(remove_tree(part));  // Pruning the attempt removes what is left.
  }
}

// Files that were not synced before a reboot may be torn.
bool is_lost(const Evidence& evidence) {
  const auto& end = evidence.record.end;
  return !end || evidence.rebooted || end->stopped == StopCause::cancel ||
         end->stopped == StopCause::interrupted || (!end->stopped && end->signal == SIGKILL);
}

// The layer is made whole and durable elsewhere, and then renamed, so that no half of one is seen.
Result<std::string> make_layer(const BuildFolder& folder, const BuildPlan& plan) {
  if (layers::stat_entry(plan.layer).kind == layers::Kind::folder) {
    return "";
  }
  const auto trust = plan.is_shared ? layers::Trust::trusted : layers::Trust::untrusted;
  const auto edited =
      layers::collect_setup({folder.layer()}, folder.home(), {folder.draft()}, trust);
  if (const auto ready =
          edited ? layers::make_folders(plan.layer.parent_path()) : failure_of(edited);
      !ready) {
    return failure_of(ready);
  }
  if (::rename(folder.draft().c_str(), plan.layer.c_str()) != 0) {
    return system_failure("move " + folder.draft().string());
  }
  return layers::sync_path(plan.layer.parent_path()).map([&](Done) -> std::string {
    return edited->empty() ? ""
                           : fmt::format("its edits to the project's own {} are not kept",
                                         layers::first_of(*edited));
  });
}

std::string on_refused_hosts(const BuildPlan& plan, const Meter& meter) {
  const auto [refused, line] = network_advice(plan.network, meter.refused_hosts);
  return (refused.empty() ? "" : "; it was refused " + refused) +
         (line.empty()
              ? ""
              : fmt::format(", so give {} `{}`", plan.is_shared ? "`setup`" : "the run", line));
}

// The quote may be posted on a forge, and the keeper's mask does not know every encoding. More of
// the log is searched than is quoted, since the quote may begin inside a secret.
std::string quoted_log(const BuildFolder& folder, const BuildPlan& plan) {
  const auto secrets = granted_secrets(decode<RunSpec>(plan.variables).value_or(RunSpec{}));
  if (holds_encoded(read_log_end(folder.stdout_log(), 8 * quoted_log_bytes),
                    with_base64_forms(secrets))) {
    return "; its log is not quoted, since that holds a secret";
  }
  const auto end = read_log_end(folder.stdout_log(), quoted_log_bytes);
  return reading::is_blank(end) ? "" : std::string(before_setup_log).append(reading::trim(end));
}

Result<SetupRecord> outcome_of(const BuildFolder& folder, const BuildPlan& plan,
                               const Evidence& evidence) {
  const auto meter = evidence.record.meter.value_or(Meter{});
  SetupRecord outcome{.state = SetupState::failed,
                      .log = folder.stdout_log(),
                      .hosts = meter.reached_hosts,
                      .refused_hosts = meter.refused_hosts};
  if (const auto verdict = judge_command(evidence); verdict.state != RunState::completed) {
    outcome.message = verdict.message + on_refused_hosts(plan, meter) + quoted_log(folder, plan);
    return outcome;
  }
  outcome.state = SetupState::built;
  outcome.dropped =
      layers::split(read_regular_file(folder.dropped_files(), 1UL << 20).value_or(""), '\0');
  outcome.dropped.resize(std::min(outcome.dropped.size(), max_dropped_names));
  return make_layer(folder, plan).map([&](const std::string& remark) {
    outcome.message = meter.refused_hosts.empty() ? remark
                                                  : (remark.empty() ? "it succeeded" : remark) +
                                                        on_refused_hosts(plan, meter);
    return outcome;
  });
}

Result<Done> finish_build(const BuildFolder& folder, const BuildPlan& plan,
                          const Evidence& evidence, const Host& host) {
  if (plan.container) {
    static_cast<void>(
        remove_container(host, *plan.container));  // It is left only if Podman was killed.
  }
  // An outcome that is still `building` marks a build that was lost.
  const auto outcome = is_lost(evidence) ? SetupRecord{} : outcome_of(folder, plan, evidence);
  return outcome
      .and_then([&](const SetupRecord& record) {
        return replace_file(folder.outcome(), to_text(Json(record)));
      })
      .map([&](Done) {
        clear_build(folder);
        return Done{};
      });
}

std::optional<BuildStatus> stored_status(const BuildFolder& folder, const BuildPlan& plan) {
  const auto outcome =
      from_text<SetupRecord>(read_regular_file(folder.outcome(), SIZE_MAX).value_or(""));
  if (!outcome) {
    return std::nullopt;
  }
  return outcome->state == SetupState::building ? BuildStatus(BuildLost{})
                                                : BuildEnded{*outcome, plan.layer};
}

}  // namespace

LaunchStep<Done> start_build(const BuildOrder& order, const LaunchContext& attempt,
                             const TrustedProject& project, const LaunchServices& services) {
  const BuildFolder folder(order.folder);
  const auto job = build_job(order, attempt.job);
  const BuildPlan plan{order.layer,
                       order.is_shared,
                       job.spec.network,
                       attempt.host.boot_id,
                       job.spec.image ? std::optional(container_name(job.attempt)) : std::nullopt,
                       encode(RunSpec{.env = job.spec.env})};
  const auto noted =
      remove_tree(folder.root())
          .and_then([&](Done) { return make_folder(folder.root()); })
          .and_then([&](Done) { return replace_file(folder.plan(), to_text(Json(plan))); });
  if (!noted) {
    return stop_failed(Reason::launch_failed, noted.error());
  }
  LaunchContext context{job,    attempt.config,   attempt.host, shell_driver(),
                        folder, attempt.workspace};
  if (order.is_shared) {
    context.project = {.has_setup = true, .edits = {undoing_jobs(project)}};
  } else {
    context.base = attempt.base;
    context.project = attempt.project;
  }
  context.project.shell_command = project.setup.shell;
  context.project.builds_setup = true;
  context.project.edits.push_back(restoring_script(project.setup));
  const auto workspace = order.is_shared && job.spec.hosted
                             ? check_out_trusted(folder, attempt, project, services.forges)
                             : attempt.workspace;
  const auto keeper = workspace.and_then([&](const fs::path& place) {
    context.workspace = place;
    return plan_build(context, services);
  });
  return keeper
      .and_then([&](const KeeperPlan& planned) -> LaunchStep<Done> {
        const auto started = start_or_adopt_keeper(
            claim_on(folder, plan, false), {.prepare = [&] { return planned; }}, services.keepers);
        return started ? LaunchStep<Done>() : stop_failed(Reason::launch_failed, started.error());
      })
      .or_else([&](const auto& /*stop*/) { clear_build(folder); });
}

Result<BuildStatus> follow_build(const fs::path& root, const KeeperServices& services) {
  const BuildFolder folder(root);
  const auto plan = from_text<BuildPlan>(read_regular_file(folder.plan(), SIZE_MAX).value_or(""));
  if (!plan) {
    return BuildLost{};
  }
  const auto lock = make_folder(folder.finishing()).and_then([&](Done) {
    return lock_folder(folder.finishing(), std::chrono::minutes(30));
  });
  if (!lock) {
    return failure_of(lock);
  }
  if (const auto known = stored_status(folder, *plan)) {
    return *known;
  }
  return start_or_adopt_keeper(claim_on(folder, *plan, true), {}, services)
      .and_then([&](const AttemptStatus& status) -> Result<BuildStatus> {
        const auto* evidence = std::get_if<Evidence>(&status);
        if (evidence == nullptr) {
          return BuildAtWork{std::holds_alternative<Running>(status)};
        }
        return finish_build(folder, *plan, *evidence, services.host).map([&](Done) {
          return stored_status(folder, *plan).value_or(BuildLost{});
        });
      });
}

}  // namespace troupe
