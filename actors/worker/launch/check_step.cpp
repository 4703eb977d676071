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

// Returns the commit that the publisher would make, but for its author and its messages.
Result<std::optional<std::string>> proposed_commit(const LaunchContext& context) {
  const auto& spec = context.job.spec;
  const auto start = starting_point(CheckoutFolder(context.config.state, context.job.lineage.root));
  const auto proposal = repositories::propose({.git = git_program(context),
                                               .folder = context.workspace,
                                               .layer = context.base.value().layer(),
                                               .allow_changes = spec.allow_changes,
                                               .secrets = granted_secrets(spec),
                                               .message = "Work under check\n",
                                               .as_patch = start && *start && (*start)->from_fork});
  if (!proposal) {
    return fail(
        proposal.error().kind == ForgeError::Kind::transient ? Fault::storage : Fault::conflict,
        proposal.error().message);
  }
  return proposal->commit;
}

// The check of a repository runs on a commit, so git sees no change and no file beyond that commit.
Result<ChangedFiles> aim_at_commit(LaunchContext& context, const auto& is_wanted) {
  const auto proposed = proposed_commit(context);
  context.base.reset();
  if (!proposed || !*proposed) {
    return proposed.map([](const auto&) { return ChangedFiles{}; });
  }
  repositories::CheckoutReader reader(git_program(context), context.workspace);
  const auto& base = reader.record().commit;
  ChangedFiles files;
  repositories::Tree wanted;
  for (const auto& [path, edit] : reader.edits(base, **proposed)) {
    if (is_wanted(path)) {
      wanted[path] = edit.after;
      (edit.after.exists() ? files.written : files.deleted).insert(path);
    }
  }
  const auto commit = context.job.spec.checks == CheckTarget::result
                          ? **proposed
                          : reader.commit_with(base, wanted);
  context.project.edits.emplace_back([git = git_program(context), checkout = context.workspace,
                                      commit](const fs::path& view, const fs::path& git_dir) {
    repositories::CheckoutReader mover(git, checkout);
    mover.show(commit, view, git_dir);
    return mover.result(Done{});
  });
  return reader.result(std::move(files));
}

Result<ChangedFiles> aim_at_folder(LaunchContext& context, const auto& is_wanted) {
  return changed_by_family(context).map([&](ChangedFiles files) {
    if (context.job.spec.checks == CheckTarget::tests_only) {
      auto& only = context.project.only.emplace();
      for (auto* paths : {&files.written, &files.deleted}) {
        std::erase_if(*paths, std::not_fn(is_wanted));
        only.insert(paths->begin(), paths->end());
      }
    }
    return files;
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
       {project.digest, record->commit, project.check.shell, project.check.script.value_or(""),
        project.key_digest, project.setup.script.value_or(""), encode(settings), *toolchain}) {
    digest.add(part + '\0');
  }
  return base_checks_folder(context.config.state) / digest.hex();
}

// A check by hand always runs, and so corrects what is remembered.
LaunchStep<layers::Paths> aim_at_base(LaunchContext& context, const TrustedProject& project,
                                      ProjectRecord& record) {
  context.base.reset();
  const auto memory = memory_of_base(context, project);
  const auto text = memory && context.job.lineage.role == Role::check
                        ? read_regular_file(*memory, 16)
                        : std::nullopt;
  if (const auto exit_code = reading::parse_number<int>(text.value_or(""))) {
    record.check.value().is_remembered = true;
    return stop_with(WorkerEnd{.exit_code = exit_code});
  }
  record.remember_in = memory;
  return layers::Paths{};
}

}  // namespace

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
    context.project.edits.push_back(restoring_script(project.check));
    return aim_at_base(context, project, record);
  }
  const auto& tests = spec.check.value().tests;
  const auto is_wanted = [&](const std::string& path) {
    return spec.checks == CheckTarget::result || is_test_file(path, tests);
  };
  auto files = spec.hosted ? aim_at_commit(context, is_wanted) : aim_at_folder(context, is_wanted);
  if (!files) {
    return stop_failed(Reason::launch_failed, files.error());
  }
  context.project.edits.push_back(restoring_script(project.check));
  if (spec.checks == CheckTarget::result) {
    check.change = project.check.shell.empty() ? CheckedChange{}
                                               : describe_change(*files, tests, project.check);
    if (check.change->is_empty()) {
      return stop_with(WorkerEnd{.exit_code = 0});
    }
  }
  files->written.merge(files->deleted);
  return std::move(files->written);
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
