#include "actors/worker/launch/check_step.hpp"

#include "actors/checkout/forge_checkout.hpp"
#include "drivers/git/digest.hpp"
#include "drivers/repositories/checkout_reader.hpp"
#include "drivers/secrets/secrets.hpp"
#include "drivers/store/codecs.hpp"
#include "drivers/workspace/findings.hpp"
#include "drivers/workspace/tree.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

fs::path git_program(const LaunchContext& context) {
  return context.host.find_executable("git", "/").value_or("git");
}

// An Aim says how the files under check differ from the base, and from the trusted project.
struct Aim {
  ChangedFiles files;
  layers::Paths untrusted;
  bool has_merge = false;
};

StartingPoint start_of_family(const LaunchContext& context) {
  return starting_point(CheckoutFolder(context.config.state, context.job.lineage.root))
      .value_or(std::nullopt)
      .value_or(StartingPoint{});
}

// Returns the commits that the publisher would make, but for their author and their messages.
Result<repositories::Proposal> propose_for_check(const LaunchContext& context,
                                                 const StartingPoint& start) {
  const auto& spec = context.job.spec;
  return repositories::propose({.git = git_program(context),
                                .folder = context.workspace,
                                .layer = context.base.value().layer(),
                                .allow_changes = spec.allow_changes,
                                .secrets = granted_secrets(spec),
                                .message = "Work under check\n",
                                .as_patch = start.from_fork})
      .map_error([](const ForgeError& error) {
        return Failure{error.kind == ForgeError::Kind::transient ? Fault::storage : Fault::conflict,
                       error.message};
      });
}

ViewEdit showing_commit(const LaunchContext& context, const std::string& commit) {
  return [git = git_program(context), checkout = context.workspace, commit](
             const fs::path& view, const fs::path& git_dir) {
    repositories::CheckoutReader mover(git, checkout);
    mover.show(commit, view, git_dir);
    return mover.result(Done{});
  };
}

// The base keeps the tests that the change deletes. Were they missed, the new ones would seem to
// fail.
bool is_under_check(const RunSpec& spec, const std::string& path, bool is_deleted) {
  return spec.checks == CheckTarget::result ||
         (!is_deleted && is_test_file(path, spec.check.value().tests));
}

// The check of a repository runs on a commit, so git sees no change and no file beyond that commit.
Result<Aim> aim_at_commit(LaunchContext& context, const TrustedProject& project) {
  const auto start = start_of_family(context);
  auto proposal = propose_for_check(context, start);
  context.base.reset();
  if (proposal && start.draft_base) {
    proposal->commit = proposal->commit.value_or(start.commit);
  }
  if (!proposal || !proposal->commit) {
    return proposal.map([](const auto&) { return Aim{}; });
  }
  repositories::CheckoutReader reader(git_program(context), context.workspace);
  const auto base = start.draft_base.value_or(reader.record().commit);
  const auto& own_files = proposal->beside_merges;
  Aim aim{.has_merge = own_files.has_value()};
  repositories::Tree wanted;
  for (const auto& [path, edit] : reader.edits(base, *proposal->commit)) {
    if (is_under_check(context.job.spec, path, !edit.after.exists()) &&
        (!own_files || own_files->contains(path))) {
      wanted[path] = edit.after;
      (edit.after.exists() ? aim.files.written : aim.files.deleted).insert(path);
    }
  }
  const auto commit = context.job.spec.checks == CheckTarget::result
                          ? *proposal->commit
                          : reader.commit_with(base, wanted);
  for (const auto& [path, edit] : reader.edits(project.commit, commit)) {
    aim.untrusted.insert(path);
  }
  context.project.edits.push_back(showing_commit(context, commit));
  return reader.result(std::move(aim));
}

Result<Aim> aim_at_folder(LaunchContext& context, const TrustedProject& project) {
  const auto& spec = context.job.spec;
  return changed_by_family(context).map([&](ChangedFiles files) {
    std::erase_if(files.written,
                  [&](const auto& path) { return !is_under_check(spec, path, false); });
    std::erase_if(files.deleted,
                  [&](const auto& path) { return !is_under_check(spec, path, true); });
    if (spec.checks == CheckTarget::tests_only) {
      context.project.only = files.written;
    }
    Aim aim{files, project.differing};
    aim.untrusted.merge(files.written);
    aim.untrusted.merge(files.deleted);
    return aim;
  });
}

// Only a commit is sure to be the same next time, since a user's folder also has ignored files.
std::optional<fs::path> memory_of_base(const LaunchContext& context,
                                       const TrustedProject& project) {
  const auto& spec = context.job.spec;
  const auto record =
      spec.hosted ? repositories::load_checkout_record(context.workspace) : std::nullopt;
  const auto toolchain = toolchain_digest(context);
  if (!record || !toolchain) {
    return std::nullopt;
  }
  RunSpec settings{
      .env = spec.env, .network = spec.network, .mounts = spec.mounts, .setup = spec.setup};
  if (settings.setup) {
    settings.setup->max_age = {};
  }
  Digest digest(Digest::Algorithm::sha256);
  for (const auto& part :
       {project.digest, start_of_family(context).draft_base.value_or(record->commit),
        project.check.shell, project.check.script.value_or(""), project.key_digest,
        project.setup.script.value_or(""), encode(settings), *toolchain}) {
    digest.add(part + '\0');
  }
  return base_checks_folder(context.config.state) / digest.hex();
}

// A check by hand always runs, and so corrects what is remembered. A remembered failure may have
// been chance, so a change that passes is never said to have cured it without another look.
LaunchStep<layers::Paths> aim_at_base(LaunchContext& context, const TrustedProject& project,
                                      ProjectRecord& record) {
  context.base.reset();
  const auto checkout = context.job.spec.hosted
                            ? repositories::load_checkout_record(context.workspace)
                            : std::nullopt;
  if (const auto draft_base = checkout ? start_of_family(context).draft_base : std::nullopt;
      draft_base || (checkout && !checkout->pinned.empty())) {
    context.project.edits.push_back(showing_commit(context, draft_base.value_or(checkout->commit)));
  }
  context.project.edits.push_back(restoring_script(project.check));
  const auto memory = memory_of_base(context, project);
  const auto text = memory && context.job.lineage.role == Role::check
                        ? read_regular_file(*memory, 16)
                        : std::nullopt;
  const auto& family = context.job.family_context;
  const auto exit_code = reading::parse_number<int>(text.value_or(""));
  if (exit_code == 0 || (exit_code && family && family->failed_check)) {
    record.check.value().is_remembered = true;
    return stop_with(WorkerEnd{.exit_code = exit_code});
  }
  record.remember_in = memory;
  return project.differing;
}

}  // namespace

bool continues_a_draft(const LaunchContext& context) {
  return context.job.spec.hosted && start_of_family(context).draft_base;
}

Result<ChangedFiles> changed_by_family(const LaunchContext& context) {
  if (!context.base) {
    return ChangedFiles{};
  }
  return layers::open_ended_layer({context.base->layer()}).map([](const layers::EndedLayer& ended) {
    ChangedFiles files;
    for (const auto& [path, change] :
         ended.findings ? ended.findings->changes : layers::ChangeSet{}) {
      if (!change.withheld && (has_contents(change.before) || has_contents(change.after))) {
        (has_contents(change.after) ? files.written : files.deleted).insert(path);
      }
    }
    return files;
  });
}

LaunchStep<layers::Paths> aim_check(LaunchContext& context, const TrustedProject& project,
                                    ProjectRecord& record) {
  const auto& spec = context.job.spec;
  auto& check = record.check.emplace(CheckRun{.command = project.check.name});
  context.project.shell_command = project.check.shell;
  if (spec.checks == CheckTarget::base) {
    return aim_at_base(context, project, record);
  }
  auto aim = spec.hosted ? aim_at_commit(context, project) : aim_at_folder(context, project);
  if (!aim) {
    return stop_failed(Reason::launch_failed, aim.error());
  }
  context.project.edits.push_back(restoring_script(project.check));
  if (spec.checks == CheckTarget::result) {
    auto& change = check.change.emplace();
    if (!project.check.shell.empty()) {
      change = describe_change(aim->files, spec.check.value().tests, project.check);
      change.has_merge = aim->has_merge;
    }
    if (change.is_empty()) {
      return stop_with(WorkerEnd{.exit_code = 0});
    }
  }
  return std::move(aim->untrusted);
}

// A shell gives higher codes where a program is missing or was killed, which says little about the
// commit.
void remember_check(const ProjectRecord& record, const Evidence& evidence) {
  constexpr int highest_own_code = 125;
  const auto& end = evidence.record.end;
  if (record.remember_in && end && !end->stopped && end->exit_code &&
      *end->exit_code <= highest_own_code) {
    static_cast<void>(layers::make_folders(record.remember_in->parent_path()).and_then([&](Done) {
      return replace_file(*record.remember_in, std::to_string(*end->exit_code));
    }));
  }
}

}  // namespace troupe
