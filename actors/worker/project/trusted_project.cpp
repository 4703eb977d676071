#include "actors/worker/project/trusted_project.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "actors/worker/project/file_kinds.hpp"
#include "config/document/text.hpp"
#include "drivers/git/digest.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/repositories/checkout_reader.hpp"
#include "drivers/sandbox/image.hpp"
#include "drivers/workspace/applied_changes.hpp"
#include "drivers/workspace/surveyed_repository.hpp"
#include "drivers/workspace/tree.hpp"
#include "drivers/workspace/view.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_project_file = 256UL << 20;

using FileReader = std::function<std::string(const std::string&)>;

std::string sha256_of(std::string_view text) {
  return Digest(Digest::Algorithm::sha256).add(text).hex();
}

// A link may lead to another file of the project, and to nothing else on the machine.
std::string read_within(const fs::path& folder, const std::string& path) {
  const auto real = layers::real_path(folder / path);
  return is_within(real, folder) ? read_regular_file(real, max_project_file).value_or("") : "";
}

// A script that was saved with a byte order mark or CRLF would not run.
std::string as_clean_text(std::string bytes) {
  reading::Report unreported("");
  return reading::decode_text(bytes, unreported).value_or(std::move(bytes));
}

void add_commands(const RunSpec& spec, layers::Paths paths, const FileReader& read,
                  const FileReader& identify, TrustedProject& project) {
  const ProjectFiles files{std::move(paths),
                           [&](const std::string& path) { return as_clean_text(read(path)); }};
  if (spec.check) {
    project.check = check_command(spec.check->run, files);
  }
  if (!spec.setup) {
    return;
  }
  project.setup = setup_command(spec.setup->run, files);
  Digest key(Digest::Algorithm::sha256);
  for (const auto& path : files.paths) {
    if (is_key_file(path, spec.setup->key, project.setup)) {
      key.add(path + '\0' + identify(path) + '\0');
    }
  }
  project.key_digest = key.hex();
}

Result<TrustedProject> read_default_branch(const LaunchContext& context) {
  const auto& hosted = context.job.spec.hosted.value();
  repositories::CheckoutReader reader(context.host.find_executable("git", "/").value_or("git"),
                                      context.workspace);
  TrustedProject project{.digest = sha256_of(hosted.forge.text + ':' + hosted.repository.full_name),
                         .commit = reader.record().default_commit};
  const auto tree = reader.files_of(project.commit);
  const auto paths = std::views::keys(tree);
  // The checkout has the default branch's version of a protected script, and of what that links to.
  const auto read = [&](const std::string& path) {
    return tree.at(path).is_link() && path.starts_with(".troupe/")
               ? read_within(context.workspace, path)
               : reader.read(tree.at(path));
  };
  add_commands(
      context.job.spec, {paths.begin(), paths.end()}, read,
      [&](const auto& path) { return tree.at(path).id; }, project);
  for (const auto& [path, edit] : reader.edits(project.commit, reader.record().commit)) {
    project.differing.insert(path);
  }
  return reader.result(std::move(project));
}

void add_files_below(const LayerRequest& request, const std::string& folder, bool descends,
                     layers::Paths& paths) {
  for (const auto& name : names_in(request.folder / folder).value_or(Names{})) {
    const auto path = layers::child_of(folder, name);
    if (layers::stat_entry(request.folder / path).kind != layers::Kind::folder) {
      paths.insert(path);
    } else if (descends && name != "node_modules" && name != ".venv" &&
               !request.hidden.contains(request.folder / path)) {
      add_files_below(request, path, true, paths);
    }
  }
}

// The files at the top count even if git ignores them, as libraries often do with their lock file.
Result<layers::Paths> list_folder(const LayerRequest& request) {
  const auto own = request.git ? layers::repository_at(request.folder) : std::nullopt;
  const auto repository = own ? own : layers::enclosing_repository(request).value_or(std::nullopt);
  layers::Paths paths;
  add_files_below(request, "", !repository, paths);
  if (!repository) {
    return paths;
  }
  auto git = layers::git_in(request, *repository);
  git.enter(request.folder);
  paths.merge(
      layers::paths_in(git.run({"ls-files", "-z", "--cached", "--others", "--exclude-standard"})));
  for (const auto& hidden : request.hidden) {
    layers::erase_below(paths, layers::path_from(request.folder, hidden).value_or("/"));
  }
  return git.result(std::move(paths));
}

Result<TrustedProject> read_users_folder(const LaunchContext& context,
                                         const std::set<fs::path>& hidden) {
  const LayerRequest request{.folder = context.workspace,
                             .git = context.host.find_executable("git", "/"),
                             .hidden = hidden};
  auto paths = list_folder(request);
  auto before = paths
                    ? layers::uncommitted_job_changes(applied_folder(context.config.state), request)
                    : failure_of(paths);
  if (!before) {
    return failure_of(before);
  }
  TrustedProject project{.digest = sha256_of(context.workspace.native()),
                         .before_jobs = std::move(*before)};
  for (const auto& [path, side] : project.before_jobs) {
    project.differing.insert(path);
    has_contents(side.version) ? void(paths->insert(path)) : void(paths->erase(path));
  }
  // The path is resolved first, since a trusted link may lead to a file that a job has changed.
  const auto read = [&](const std::string& path) {
    const auto real =
        layers::path_from(context.workspace, layers::real_path(context.workspace / path));
    const auto earlier =
        project.before_jobs.find(project.before_jobs.contains(path) ? path : real.value_or(""));
    return earlier == project.before_jobs.end()
               ? read_within(context.workspace, path)
               : read_regular_file(earlier->second.contents, max_project_file).value_or("");
  };
  add_commands(
      context.job.spec, std::move(*paths), read,
      [&](const auto& path) { return sha256_of(read(path)); }, project);
  return project;
}

}  // namespace

Result<TrustedProject> read_trusted_project(const LaunchContext& context,
                                            const std::set<fs::path>& hidden) {
  return context.job.spec.hosted ? read_default_branch(context)
                                 : read_users_folder(context, hidden);
}

Checked<std::string> toolchain_digest(const LaunchContext& context) {
  const auto& spec = context.job.spec;
  if (spec.image) {
    return find_image(context.host, *spec.image).map([](const Image& image) { return image.id; });
  }
  const auto* own_path =
      spec.env.contains("PATH") ? std::get_if<std::string>(&spec.env.at("PATH")) : nullptr;
  const auto folders =
      layers::split(own_path != nullptr ? *own_path : env_value("PATH").value_or(""), ':');
  Digest digest(Digest::Algorithm::sha256);
  for (const char* name : {"node", "npm", "pnpm", "yarn", "bun", "python3", "uv", "poetry", "cargo",
                           "rustc", "go", "java", "mvn", "gradle", "ruby", "bundle", "php", "cc"}) {
    const auto folder = std::ranges::find_if(folders, [&](const auto& one) {
      return ::access((fs::path(one) / name).c_str(), X_OK) == 0;
    });
    if (folder != folders.end()) {
      const auto real = layers::real_path(fs::path(*folder) / name);
      const auto program = layers::stat_entry(real);
      digest.add(fmt::format("{} {} {}\n", real.native(), program.size, program.mtime));
    }
  }
  return digest.hex();
}

ViewEdit undoing_jobs(const TrustedProject& project) {
  return [before = project.before_jobs](const fs::path& root, const fs::path& /*git_dir*/) {
    layers::View view(root);
    Result<Done> outcome = Done{};
    for (auto entry = before.rbegin(); outcome && entry != before.rend(); ++entry) {
      auto side = entry->second;
      side.version.uid = ::geteuid();
      side.version.gid = ::getegid();
      outcome = !has_contents(side.version)
                    ? view.remove(entry->first)
                    : view.vacate(entry->first).and_then([&](const fs::path& place) {
                        return layers::Place(place).create(side)
                                   ? Result<Done>()
                                   : system_failure("write " + place.string());
                      });
    }
    return outcome.and_then([&](Done) { return view.close(); });
  };
}

ViewEdit restoring_script(const ProjectCommand& command) {
  return [command](const fs::path& root, const fs::path& /*git_dir*/) -> Result<Done> {
    if (!command.script || read_within(root, command.name) == *command.script) {
      return Done{};
    }
    layers::View view(root);
    return view.vacate(command.name)
        .and_then([&](const fs::path& place) { return write_file(place, *command.script); })
        .and_then([&](Done) { return view.close(); });
  };
}

}  // namespace troupe
