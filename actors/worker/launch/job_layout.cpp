#include "actors/worker/launch/job_layout.hpp"

#include <algorithm>
#include <system_error>

#include <fmt/format.h>
#include <unistd.h>

#include "actors/checkout/forge_files.hpp"
#include "actors/worker/launch/node_preload.hpp"
#include "actors/worker/launch/resumption.hpp"
#include "config/placeholders.hpp"
#include "drivers/git/digest.hpp"
#include "drivers/keeper/runner_orders.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/sandbox/missing_paths.hpp"
#include "drivers/sandbox/toolchain_homes.hpp"
#include "drivers/sandbox/toolchains.hpp"
#include "drivers/secrets/secrets.hpp"
#include "drivers/state/checkout_folder.hpp"
#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/credentials.hpp"

namespace troupe {
namespace fs = std::filesystem;
using Kind = SandboxMount::Kind;
using Mounts = std::vector<SandboxMount>;

namespace {

void append(Mounts& mounts, const Mounts& more) {
  mounts.insert(mounts.end(), more.begin(), more.end());
}

// Returns the worker's program, and those of its MCP servers that are not left to PATH.
std::set<fs::path> programs_of(const WorkerCommand& command) {
  std::set<fs::path> programs{command.argv.front()};
  for (const auto& server : command.mcp) {
    if (!server.is_remote() && server.argv.front().starts_with('/')) {
      programs.insert(server.argv.front());
    }
  }
  return programs;
}

// Adds a manifest's programs: its executable, and each argument that names a script.
void add_scripts(const Manifest& manifest, const fs::path& root, std::set<fs::path>& paths) {
  static const std::set<fs::path> endings{".sh",  ".bash", ".py", ".js", ".mjs",
                                          ".cjs", ".ts",   ".rb", ".pl"};
  const auto add = [&](const std::string& text) {
    const auto file = root / substitute(text, {{Placeholder::project_root, root}}).value_or("");
    std::error_code ignored;
    if (fs::is_regular_file(file, ignored) &&
        (endings.contains(file.extension()) || ::access(file.c_str(), X_OK) == 0)) {
      paths.insert(file);
    }
  };
  add(manifest.executable);
  std::ranges::for_each(manifest.args, add);
}

// Lists the paths that Troupe will trust in a later run. A run from the API can name paths that the
// config does not.
std::set<fs::path> protected_paths(const LaunchContext& context, const WorkerCommand& command) {
  const auto& spec = context.job.spec;
  auto paths = context.config.named_paths;
  paths.insert({context.host.program, context.host.helpers});
  paths.merge(programs_of(command));
  paths.insert(command.reads.begin(), command.reads.end());
  for (const auto& [id, driver] : context.config.drivers.drivers) {
    if (driver.file && driver.manifest) {
      add_scripts(*driver.manifest, context.workspace, paths);
      add_scripts(*driver.manifest, context.config.root, paths);
    }
  }
  if (spec.skills_dir) {
    paths.insert(*spec.skills_dir);
  }
  return paths;
}

Checked<Enclosure> enclosure_for(const LaunchContext& context, const SandboxSupport& support) {
  const auto& job = context.job;
  if (!job.spec.image) {
    return Bubblewrap{support.bubblewrap};
  }
  auto image = find_image(context.host, *job.spec.image);
  if (!image) {
    return failure_of(image);
  }
  if (job.spec.command && !image->runs_commands()) {
    return refuse(Reason::job_image_commands_unsupported,
                  fmt::format("the image \"{}\" does not say that its pi can run a command; if it "
                              "can, build it again with this line: {}",
                              image->name, image->commands_label()));
  }
  return Container{std::move(*image), container_name(job.attempt)};
}

// Shows the job its programs, and the files that the operator gave them.
Mounts program_mounts(const LaunchContext& context, const WorkerCommand& command) {
  const auto path = command.env.contains("PATH") ? command.env.at("PATH") : "";
  Mounts mounts;
  for (const auto& program : programs_of(command)) {
    append(mounts, context.job.spec.image
                       ? mounts_for_image(program, context.host.helpers, context.config.root)
                       : toolchain_mounts(path, program, context.workspace));
  }
  show_path(context.host.runner(), mounts);
  for (const auto& file : command.reads) {
    show_path(file, mounts);
  }
  return mounts;
}

// The attempt folder as such stays out of sight, with its logs, its record and the keeper's FIFO.
Mounts attempt_mounts(const LaunchContext& context, const AttemptFiles& attempt_files) {
  const auto& folder = context.folder;
  Mounts mounts{{Kind::writable, folder.job(), folder.job()},
                {Kind::writable, "/outbox", folder.outbox()},
                {Kind::writable, "/tmp", folder.temporary()}};
  if (!context.job.spec.folder) {
    mounts.push_back({Kind::writable, context.workspace, context.workspace});
  }
  if (has_inbox(context)) {
    mounts.push_back({Kind::read_only, folder.inbox(), folder.inbox()});
  }
  for (const auto& [file, bytes] : attempt_files.files) {
    if (file.parent_path() == folder.root()) {
      mounts.push_back({Kind::read_only, file, file});
      mounts.push_back({Kind::link, "/job" / file.filename(), file});
    }
  }
  // The checkout of a run that an earlier release began has no such folder.
  const auto& root = context.job.lineage.root;
  const auto forge_files = CheckoutFolder(context.config.state, root).forge_files();
  if (std::error_code absent; !context.project.shell_command && fs::exists(forge_files, absent)) {
    mounts.push_back({Kind::read_only, forge_files_as_seen(context.config, root), forge_files});
  }
  return mounts;
}

Checked<Mounts> granted_mounts(const RunSpec& spec) {
  Mounts mounts;
  for (const auto& [path, writable] : spec.mounts) {
    std::error_code error;
    const auto real = fs::canonical(path, error);
    if (error) {
      return refuse(Reason::mount_not_found,
                    fmt::format("the mount {} cannot be used: {}", path.string(), error.message()));
    }
    mounts.push_back({writable ? Kind::writable : Kind::read_only, real, real});
  }
  return mounts;
}

void link_toolchains(const Mounts& mounts, const fs::path& home, AttemptFiles& attempt_files) {
  for (const auto& [link, target] : toolchain_links(mounts)) {
    auto folder = home;
    for (const auto& part : link.parent_path()) {
      attempt_files.folders.push_back(folder /= part);
    }
    attempt_files.links[home / link] = target;
  }
}

// A secret's file that `mounts` names itself was granted, and stays in view. The copy of the folder
// has no such file, so only the `others` need a cover on one.
Mounts covers(const JobSandbox& sandbox, const Mounts& others) {
  Mounts mounts;
  for (const auto& path : sandbox.hidden) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      if (is_covered(path, sandbox.layout.mounts)) {
        mounts.push_back({Kind::hidden, path});
      }
    } else if (is_covered(path.parent_path(), others)) {
      mounts.push_back({Kind::read_only, path, sandbox.blank});
    }
  }
  return mounts;
}

std::vector<SecretRef> node_secrets(const LaunchContext& context) {
  auto secrets = secrets_of(context.job.spec);
  secrets.insert(secrets.end(), context.config.secrets.begin(), context.config.secrets.end());
  if (const auto& setup = context.job.spec.setup) {
    for (const auto& [name, secret] : secrets_among(setup->env)) {
      secrets.push_back(secret);
    }
  }
  return secrets;
}

// Shows the toolchains' settings that `reveal` names, and returns those that stay hidden.
layers::Paths reveal_settings(const LaunchContext& context, Mounts& mounts) {
  const auto is_revealed = [&](const fs::path& file) {
    const auto text = layers::is_named_by(file, context.job.spec.reveal)
                          ? read_regular_file(file, layers::max_scanned)
                          : std::nullopt;
    return text && !layers::holds_any(*text, readable_secrets(node_secrets(context)));
  };
  std::erase_if(mounts, [&](const auto& mount) {
    return mount.kind == Kind::omitted && is_revealed(mount.target);
  });
  layers::Paths hidden;
  for (const auto& path : omitted_paths(mounts)) {
    hidden.insert(path);
  }
  return hidden;
}

LayerRequest layer_request(const LaunchContext& context, const SandboxSupport& support,
                           const WorkerCommand& command, const JobSandbox& sandbox) {
  const auto& job = context.job;
  const auto& state = context.config.state;
  const auto& folder = context.workspace;
  const auto name = Digest(Digest::Algorithm::sha256).add(folder.native()).hex();
  LayerRequest request{
      .folder = folder,
      .layer = context.folder.layer(),
      .cache = job.spec.hosted ? CheckoutFolder(state, job.lineage.root).copy()
                               : copies_folder(state) / name,
      .boot_id = context.host.boot_id,
      .target = job.spec.hosted ? ChangeTarget::forge : ChangeTarget::folder,
      .branch = "troupe/" + job.lineage.root.text,
      .bubblewrap = support.bubblewrap,
      .git = context.host.find_executable("git", "/"),
      .overlays = support.overlays &&
                  (!job.spec.image || podman_can_overlay(folder, sandbox.layout.mounts)),
      .hidden = sandbox.hidden,
      .node_secrets = node_secrets(context),
      .job_secrets = secrets_in_env(job.spec),
      .reveal = job.spec.reveal,
      .protected_paths = protected_paths(context, command),
      .allow_changes = job.spec.allow_changes,
      .purpose = purpose_of(job.lineage.role),
      .only = context.project.only,
      .edits = context.project.edits,
      .setup = context.project.setup_layer,
      .home = context.folder.home(),
      .builds_setup = context.project.builds_setup,
      .applied_record = applied_folder(state) / name};
  if (request.builds_setup) {
    request.cache.reset();  // The cached copy would lose its ignored folders.
  }
  if (std::error_code ignored; context.base && fs::exists(context.base->layer(), ignored)) {
    request.base = context.base->layer();
  }
  return request;
}

// Tells the job what its workspace lacks, and leaves any advice on `mounts` for the verdict.
Result<Done> write_notes(const JobSandbox& sandbox, const Workspace& workspace) {
  const auto& folder = sandbox.layer->folder;
  // An image has a system of its own, so the host's is never missing.
  auto shown = system_mounts();
  append(shown, sandbox.layout.mounts);
  shown.push_back({.target = folder});
  const auto advice =
      mounts_advice(missing_paths(folder, workspace.links, shown, sandbox.hidden), sandbox.granted);
  const auto notes = read_regular_file(sandbox.notes_file, SIZE_MAX).value_or("") + workspace.notes;
  if (advice.empty()) {
    return write_file(sandbox.notes_file, notes);
  }
  const AttemptFolder attempt(sandbox.notes_file.parent_path());
  return write_file(attempt.mounts_advice(), advice).and_then([&](Done) {
    return write_file(sandbox.notes_file,
                      notes + "Only the operator can mend this: " + advice + "\n\n");
  });
}

// Every path that the job is told still works through the link. That lies in a mounted folder,
// since Podman makes no links.
void move_to_fixed_path(const fs::path& checkout, const fs::path& alias, SandboxLayout& layout) {
  const auto move = [&](fs::path& path) {
    if (is_within(path, checkout)) {
      path = fixed_checkout + path.native().substr(checkout.native().size());
    }
  };
  for (auto& mount : layout.mounts) {
    move(mount.target);
  }
  move(layout.cwd);
  layout.mounts.push_back({Kind::read_only, checkout.parent_path(), alias});
}

}  // namespace

std::set<fs::path> hidden_paths(const LaunchContext& context) {
  auto named = context.config.secret_files;
  named.insert(context.config.state);
  for (const auto& secret : node_secrets(context)) {
    if (secret.source == SecretRef::Source::file) {
      named.insert(secret.name);
    }
  }
  std::set<fs::path> hidden;
  for (const auto& path : named) {
    std::error_code missing;
    if (auto real = fs::canonical(path, missing); !missing) {
      hidden.insert(std::move(real));
    }
  }
  return hidden;
}

Checked<JobSandbox> plan_sandbox(const LaunchContext& context, const SandboxSupport& support,
                                 WorkerCommand& command, AttemptFiles& attempt_files) {
  const auto& [job, config, host, driver, folder, workspace, flow, snapshot, base, forge_event,
               project, resumption] = context;
  const auto granted = granted_mounts(job.spec);
  if (!granted) {
    return failure_of(granted);
  }
  auto enclosure = enclosure_for(context, support);
  if (!enclosure) {
    return failure_of(enclosure);
  }
  give_home(context, command, attempt_files);
  attempt_files.folders.push_back(folder.temporary());

  JobSandbox sandbox{
      .enclosure = std::move(*enclosure),
      .layout = {job.spec.image ? Mounts{} : system_mounts(), command.cwd, job.spec.network.open},
      .hidden = hidden_paths(context),
      .blank = folder.blank(),
      .notes_file = folder.notes(),
      .granted = job.spec.mounts};
  auto wanted = program_mounts(context, command);
  for (const auto& mount : job.spec.mounts) {
    show_path(mount.path, wanted);  // The path may lead through a link.
  }
  if (job.spec.folder) {
    show_path(*job.spec.folder, wanted);  // So may this one.
  }
  auto& mounts = sandbox.layout.mounts;
  append(mounts, *granted);
  auto shown = mounts;
  shown.push_back({.target = workspace});
  append(mounts, without_covered(std::move(wanted), shown));
  for (const auto& path : sandbox.hidden) {
    if (!is_within(path, workspace) && !is_within(workspace, path)) {
      leave_out(path, mounts);
    }
  }
  link_toolchains(mounts, folder.home(), attempt_files);
  if (command.proxy) {
    attempt_files.files[folder.root() / node_preload_name] = node_preload;
  }
  const auto hidden_settings = reveal_settings(context, mounts);
  if (!hidden_settings.empty()) {
    attempt_files.files[folder.notes()] += fmt::format(
        "These settings of toolchains may hold secrets, so they are hidden from you.\n\n- {}\n\n",
        fmt::join(hidden_settings, "\n- "));
  }
  sandbox.own = attempt_mounts(context, attempt_files);
  if (sandbox.hidden.size() > 1) {
    attempt_files.files[folder.blank()] = "";
  }
  if (job.spec.folder) {
    // The folder is a mount, where git would stop looking for a .git above.
    command.env.try_emplace("GIT_DISCOVERY_ACROSS_FILESYSTEM", "1");
    sandbox.layer = layer_request(context, support, command, sandbox);
    sandbox.layer->hidden_elsewhere = hidden_settings;
  }
  const auto is_in_etc = [](const SandboxMount& mount) { return is_within(mount.target, "/etc"); };
  if (!job.spec.image && std::ranges::none_of(*granted, is_in_etc)) {  // A grant is never copied.
    sandbox.etc_copies = config.state / "etc";
  }
  sandbox.has_fixed_home = project.has_setup;
  if (project.has_setup && job.spec.hosted) {
    attempt_files.folders.push_back(sandbox.alias.emplace(folder.root() / "alias"));
    attempt_files.links[*sandbox.alias / workspace.filename()] = fixed_checkout;
  }
  return sandbox;
}

Result<SandboxLayout> build_sandbox(JobSandbox sandbox, std::vector<std::string>& env) {
  auto& mounts = sandbox.layout.mounts;
  auto others = mounts;
  if (sandbox.layer) {
    const auto workspace = create_layer(*sandbox.layer);
    const auto told = workspace ? write_notes(sandbox, *workspace) : failure_of(workspace);
    if (!told) {
      return failure_of(told);
    }
    append(mounts, workspace->mounts);
    if (sandbox.has_fixed_home) {
      mounts.emplace_back(workspace->home).target = fixed_home;
    }
    others.insert(others.end(), workspace->mounts.begin() + 1, workspace->mounts.end());
    for (const auto& [name, value] : workspace->env) {
      env.push_back(fmt::format("{}={}", name, value));
    }
  }
  append(mounts, covers(sandbox, others));
  if (sandbox.alias) {
    move_to_fixed_path(sandbox.layer.value().folder, *sandbox.alias, sandbox.layout);
  }
  // The job's own mounts come first, so that a workspace or a mount at /tmp lies over them.
  mounts.insert(mounts.begin(), sandbox.own.begin(), sandbox.own.end());
  return std::move(sandbox.layout);
}

}  // namespace troupe
