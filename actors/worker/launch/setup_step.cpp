#include "actors/worker/launch/setup_step.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/worker/launch/setup_build.hpp"
#include "actors/worker/project/file_kinds.hpp"
#include "drivers/git/digest.hpp"
#include "drivers/state/setup_cache.hpp"
#include "drivers/store/codecs.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

// A build costs no money, so one that is lost is started again. This many are enough for both
// kinds of build, and end the run of a set-up that kills itself.
constexpr int max_builds = 4;

// Only those settings are part of the key that can change what a set-up leaves.
std::string layer_key(const RunSpec& spec, const TrustedProject& project,
                      const std::string& toolchain) {
  RunSpec settings{
      .env = spec.env, .mounts = spec.mounts, .reveal = spec.reveal, .setup = spec.setup};
  std::erase_if(settings.env, [](const auto& variable) {
    return std::holds_alternative<SecretRef>(variable.second);
  });
  settings.setup.value().max_age = settings.setup.value().timeout = {};
  Digest digest(Digest::Algorithm::sha256);
  for (const auto& part : {encode(settings), project.setup.shell, project.setup.script.value_or(""),
                           project.key_digest, toolchain}) {
    digest.add(part + '\0');
  }
  return digest.hex();
}

class SetupStep {
 public:
  SetupStep(LaunchContext& context, const TrustedProject& project, ProjectRecord& record,
            const LaunchServices& services)
      : context_(context), project_(project), record_(record), services_(services) {
    setup_.command = project.setup.name;
  }

  LaunchStep<Done> attach(const layers::Paths& changed) {
    context_.project.has_setup = true;
    const bool differs = std::ranges::any_of(changed, [&](const auto& path) {
      return is_key_file(path, settings_.key, project_.setup);
    });
    return shared_layer().and_then([&](const fs::path& layer) {
      context_.project.setup_layer = layer;
      return differs ? rerun() : Done{};
    });
  }

 private:
  // Returns the end of a build, or nothing if there is none or it was lost.
  LaunchStep<std::optional<BuildEnded>> await(const std::optional<fs::path>& build) {
    const auto status = build ? follow_build(*build, services_.keepers) : BuildLost{};
    if (!status) {
      return stop_failed(Reason::setup_failed, status.error());
    }
    if (const auto* work = std::get_if<BuildAtWork>(&*status)) {
      return stop_with(work->can_be_watched ? PreparedStart(SettingUp{*build, setup_})
                                            : Transitioning{});
    }
    const auto* ended = std::get_if<BuildEnded>(&*status);
    return ended == nullptr ? std::nullopt : std::optional(*ended);
  }

  [[nodiscard]] fs::path build_folder(int number) const {
    return context_.folder.root() / fmt::format("setup-{}", number);
  }

  // A build has no keeper's record if the node was killed while it prepared that build.
  [[nodiscard]] int builds_begun() const {
    int begun = 0;
    for (int number = 1; number <= record_.builds; ++number) {
      const auto record = layers::stat_entry(AttemptFolder(build_folder(number)).record());
      begun += record.kind == layers::Kind::file ? 1 : 0;
    }
    return begun;
  }

  [[nodiscard]] bool is_own(const fs::path& build) const {
    return build.parent_path() == context_.folder.root();
  }

  // A failure counts for every run that has waited for the build, so that it is not repeated.
  LaunchStep<std::optional<fs::path>> await_shared() {
    return await(record_.shared_build)
        .and_then([&](std::optional<BuildEnded> ended) -> LaunchStep<std::optional<fs::path>> {
          if (!ended) {
            return std::nullopt;
          }
          setup_ = std::move(ended->outcome);
          setup_.command = project_.setup.name;
          if (setup_.state == SetupState::failed) {
            return stop_refused({Reason::setup_failed, "the set-up failed: " + setup_.message});
          }
          setup_.state = is_own(*record_.shared_build) ? SetupState::built : SetupState::cached;
          return ended->layer;
        });
  }

  // The rest of a family builds no layer for its age alone.
  [[nodiscard]] Instant oldest_accepted() const {
    return context_.job.lineage.role == Role::root ? wall_time() - settings_.max_age : Instant();
  }

  LaunchStep<fs::path> shared_layer() {
    const auto awaited = await_shared();
    const auto toolchain = toolchain_digest(context_);
    if (!awaited || !toolchain) {
      return awaited ? stop_refused(toolchain.error()) : failure_of(awaited);
    }
    const auto slot = SetupSlot::at(context_.config.state, project_.digest,
                                    layer_key(context_.job.spec, project_, *toolchain));
    const auto lock = slot.lock();
    if (!lock) {
      return stop_failed(Reason::setup_failed, lock.error());
    }
    const auto newest = slot.newest_layer(oldest_accepted());
    const bool fits = *awaited && (*awaited)->parent_path() == slot.root() &&
                      layers::stat_entry(**awaited).kind == layers::Kind::folder;
    if (!fits && !newest) {
      return failure_of(join_or_start(slot));
    }
    if (!fits) {
      setup_ = {.state = SetupState::cached, .rerun = setup_.rerun, .command = project_.setup.name};
    }
    auto layer = fits ? **awaited : *newest;
    if (const auto pinned = slot.pin(layer, context_.folder); !pinned) {
      return stop_failed(Reason::setup_failed, pinned.error());
    }
    if (fits) {
      slot.prune();
    }
    return layer;
  }

  // This always stops the launch, since the next step begins by waiting.
  LaunchStep<Done> join_or_start(const SetupSlot& slot) {
    setup_ = {.command = project_.setup.name};
    const fs::path builder = layers::link_text(slot.builder());
    const auto status = builder.empty() ? BuildLost{} : follow_build(builder, services_.keepers);
    const bool has_just_built = slot.newest_layer(oldest_accepted()).has_value();
    if (has_just_built || (status && std::holds_alternative<BuildAtWork>(*status))) {
      record_.shared_build = builder;
      return stop_with(Transitioning{});
    }
    const auto folder = next_build(record_.shared_build);
    if (!folder) {
      return failure_of(folder);
    }
    ::unlink(slot.builder().c_str());
    if (::symlink(folder->c_str(), slot.builder().c_str()) != 0) {
      return stop_failed(Reason::setup_failed,
                         system_failure("create " + slot.builder().string()).value());
    }
    return start({*folder, slot.layer(wall_time()), true});
  }

  // The free checks come first, so that no run is refused after a long set-up. The folder is
  // recorded before anything starts in it, so that no crash leaves a build without an owner.
  LaunchStep<fs::path> next_build(std::optional<fs::path>& awaited) {
    if (const auto launch = plan_launch(context_, services_.sandbox_support); !launch) {
      return stop_refused(launch.error());
    }
    if (builds_begun() >= max_builds) {
      (setup_.rerun ? *setup_.rerun : setup_.state) = SetupState::failed;
      return stop_refused(
          {Reason::setup_failed, "the set-up was killed each time that it was started"});
    }
    awaited = build_folder(++record_.builds);
    if (const auto noted = write_project_record(context_.folder, record_); !noted) {
      return stop_failed(Reason::setup_failed, noted.error());
    }
    return *awaited;
  }

  // A build that a storage failure kept from starting is not counted.
  LaunchStep<Done> start(const BuildOrder& order) {
    const auto started = start_build(order, context_, project_, services_);
    record_.builds -= !started && !started.error() ? 1 : 0;
    return started ? stop_with(Transitioning{}) : started;
  }

  LaunchStep<Done> rerun() {
    setup_.rerun = SetupState::building;
    return await(record_.own_build).and_then([&](const std::optional<BuildEnded>& ended) {
      if (ended) {
        return take_rerun(*ended);
      }
      return next_build(record_.own_build).and_then([&](const fs::path& folder) {
        return start({folder, context_.folder.own_setup(), false});
      });
    });
  }

  // A check on the old packages would prove nothing, but an agent can still do its work.
  LaunchStep<Done> take_rerun(const BuildEnded& ended) {
    const auto& outcome = ended.outcome;
    setup_.rerun = outcome.state;
    setup_.log = outcome.log;
    std::ranges::copy(outcome.refused_hosts, std::back_inserter(setup_.refused_hosts));
    if (outcome.state == SetupState::built) {
      context_.project.setup_layer = ended.layer;
      return Done{};
    }
    setup_.message = "the set-up failed on the changed files, with only the job's own network: " +
                     outcome.message;
    context_.project.stale_setup = setup_.message;
    if (context_.job.spec.checks) {
      return stop_refused({Reason::setup_failed, setup_.message});
    }
    return Done{};
  }

  LaunchContext& context_;
  const TrustedProject& project_;
  ProjectRecord& record_;
  const LaunchServices& services_;
  const SetupSettings& settings_ = context_.job.spec.setup.value();
  SetupRecord& setup_ = record_.setup ? *record_.setup : record_.setup.emplace();
};

}  // namespace

LaunchStep<Done> attach_setup(LaunchContext& context, const TrustedProject& project,
                              const layers::Paths& changed, ProjectRecord& record,
                              const LaunchServices& services) {
  return SetupStep(context, project, record, services).attach(changed);
}

std::optional<fs::path> stop_builds(const AttemptFolder& attempt, const ProjectRecord& record,
                                    const KeeperServices& services) {
  for (const auto& build : {record.shared_build, record.own_build}) {
    const bool is_own = build && build->parent_path() == attempt.root();
    if (is_own &&
        std::holds_alternative<BuildAtWork>(follow_build(*build, services).value_or(BuildLost{}))) {
      write_all(open_keeper_control(AttemptFolder(*build).control()).get(), "c");
      return build;
    }
  }
  return std::nullopt;
}

}  // namespace troupe
