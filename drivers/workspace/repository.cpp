#include "drivers/workspace/repository.hpp"

#include <algorithm>
#include <climits>

#include <fmt/format.h>

#include "drivers/git/lfs.hpp"
#include "drivers/git/names.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

// Returns the path that a one-line file points to, or else `otherwise`. The result is empty if that
// path does not exist.
fs::path follow(const fs::path& file, std::string_view label, const fs::path& otherwise) {
  auto line = read_regular_file(file, PATH_MAX).value_or("");
  line.erase(line.find_last_not_of("\r\n") + 1);
  const bool points = line.size() > label.size() && line.starts_with(label);
  std::error_code missing;
  return fs::canonical(points ? file.parent_path() / line.substr(label.size()) : otherwise,
                       missing);
}

// Without `required`, git still works in an image that lacks git-lfs.
std::string lfs_config() {
  std::string config = "[lfs]\n\tskipdownloaderrors = true\n[filter \"lfs\"]\n";
  for (const auto& [key, value] : lfs::filter_settings()) {
    config += key.ends_with("required")
                  ? ""
                  : fmt::format("\t{} = {}\n", key.substr(key.rfind('.') + 1), value);
  }
  return config;
}

}  // namespace

std::optional<Repository> repository_at(const fs::path& top) {
  const auto git_dir = follow(top / ".git", "gitdir: ", top / ".git");
  if (git_dir.empty() || stat_entry(git_dir / "HEAD").kind == Kind::absent) {
    return std::nullopt;
  }
  const auto common_dir = follow(git_dir / "commondir", "", git_dir);
  if (common_dir.empty() || stat_entry(common_dir / "objects").kind == Kind::absent) {
    return std::nullopt;
  }
  return Repository{top, git_dir, common_dir};
}

PathMap::PathMap(const fs::path& folder, const Repository& repository) {
  if (const auto inner = path_from(repository.top, folder)) {
    down_to_folder_ = *inner + '/';
  } else if (const auto nested = path_from(folder, repository.top)) {
    down_to_top_ = *nested + '/';
  }
}

std::optional<std::string> PathMap::from_folder(const std::string& in_repository) const {
  if (!in_repository.starts_with(down_to_folder_)) {
    return std::nullopt;
  }
  return std::string(down_to_top_).append(in_repository, down_to_folder_.size());
}

std::string PathMap::from_top(const std::string& in_folder) const {
  return down_to_folder_ + in_folder.substr(down_to_top_.size());
}

Git git_in(const LayerRequest& request, const Repository& repository) {
  Git git(
      {.argv = {*request.git},
       .env = {"GIT_DIR=" + repository.git_dir.string(), "GIT_WORK_TREE=" + repository.top.string(),
               "GIT_ALLOW_PROTOCOL=none", "GIT_OPTIONAL_LOCKS=0"},
       .cwd = "/"});
  git.enter(repository.top);
  git.set_config("core.fsync", "all");
  git.set_config("core.filesRefLockTimeout", "5000");
  if (request.target == ChangeTarget::forge) {
    // The operator's settings must not affect a hosted repository.
    git.set_variable("GIT_CONFIG_NOSYSTEM", "1");
    return git;
  }
  // git finds the user's own ignore rules through these variables.
  for (const char* name : {"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"}) {
    git.set_variable(name, env_value(name));
  }
  return git;
}

Git plain_git(const fs::path& program) {
  return Git(
      {.argv = {program}, .env = {"GIT_DIR=/dev/null", "GIT_CONFIG_NOSYSTEM=1"}, .cwd = "/"});
}

GitSettings read_settings(Git& git, const Repository& repository, ChangeTarget target) {
  const char* const keys =
      R"(^(core\.(hookspath|excludesfile|autocrlf|eol)|include(if\..*)?\.path|extensions\.objectformat|filter\.lfs\.clean)$)";
  const fs::path own =
      env_value("XDG_CONFIG_HOME").value_or(env_value("HOME").value_or("") + "/.config");
  auto ignore_file = target == ChangeTarget::folder ? own / "git/ignore" : "/dev/null";
  GitSettings settings;
  for (const auto& setting :
       split(git.ask({"config", "-z", "--get-regexp", keys}).value_or(""), '\0')) {
    const auto key = setting.substr(0, setting.find('\n'));
    const auto value = key == setting ? "true" : setting.substr(key.size() + 1);
    const auto path =
        value.starts_with("~/") ? env_value("HOME").value_or("") + value.substr(1) : value;
    if (key == "core.excludesfile") {
      ignore_file = repository.top / path;
    } else if (key == "extensions.objectformat") {
      settings.algorithm = value == "sha256" ? Digest::Algorithm::sha256 : Digest::Algorithm::sha1;
    } else if (key == "filter.lfs.clean") {
      settings.for_the_job += lfs_config();
    } else if (key == "core.autocrlf" || key == "core.eol") {
      settings.for_the_job +=
          fmt::format("[core]\n\t{} = {}\n", key.substr(key.find('.') + 1), value);
    } else {
      settings.run_by_git.push_back(
          (key == "core.hookspath" ? repository.top : repository.common_dir) / path);
    }
  }
  settings.global_ignore_rules = read_regular_file(real_path(ignore_file), 1UL << 20).value_or("");
  return settings;
}

std::string read_refs(Git& git, Repository& repository) {
  std::string known;
  for (const auto& line : split(git.ask({"show-ref", "--head"}).value_or(""), '\n')) {
    const auto id = line.substr(0, line.find(' '));
    if (line.ends_with(" HEAD")) {
      repository.head = id;
    }
    known += line.ends_with(" refs/stash") ? "" : '^' + id + '\n';
  }
  const auto branch = git.ask({"symbolic-ref", "--quiet", "HEAD"}).value_or("");
  repository.branch = branch_of(branch.substr(0, branch.find('\n')));
  return known;
}

GitIndex copy_index(Git& git, const Repository& repository, const GitSettings& settings,
                    const fs::path& copy) {
  std::set<fs::path> missing;
  git.then([&] { return copy_tree(real_path(repository.git_dir / "index"), copy, missing); });
  if (missing.empty() &&
      std::ranges::any_of(names_in(repository.git_dir).value_or(Names{}),
                          [](const auto& name) { return name.starts_with("sharedindex."); })) {
    const auto written_at = stat_entry(copy).mtime;
    git.run({"update-index", "--force-write-index"}, {.env = {"GIT_INDEX_FILE=" + copy.string()}});
    set_mtime(copy, written_at);
  }
  GitIndex index;
  git.then([&] {
    return GitIndex::read(copy, settings.algorithm).map([&](GitIndex read) {
      index = std::move(read);
      return Done{};
    });
  });
  return index;
}

FileStamp stamp_of(const Version& file) {
  return {file.ctime, file.mtime, file.inode, file.uid, file.gid, file.size};
}

Paths ignored_among(Git& git, const Paths& paths) {
  GitCall call;
  for (const auto& path : paths) {
    call.input += "./" + path + '\0';  // git would read a leading colon as pathspec magic.
  }
  Paths ignored;
  const auto listed =
      paths.empty() ? std::nullopt : git.ask({"check-ignore", "--no-index", "-z", "--stdin"}, call);
  for (const auto& path : split(listed.value_or(""), '\0')) {
    ignored.insert(path.substr(2));
  }
  return ignored;
}

// git also lists a folder that no rule names if it ignores all that is in it, so it is asked again.
Paths ignored_in(Git& git, const Repository& repository, const fs::path& folder) {
  Paths paths;
  for (const auto& path : split(git.run({"--literal-pathspecs", "ls-files", "-z", "--others",
                                         "--ignored", "--exclude-standard", "--directory", "--",
                                         path_from(repository.top, folder).value_or(".")}),
                                '\0')) {
    paths.insert(path.ends_with('/') ? parent_of(path) : path);
  }
  return ignored_among(git, paths);
}

// The shell hands git the file, which may be too large for the node's memory.
std::string import_pack(Git& git, const fs::path& pack) {
  const auto report =
      git.line({"-c", R"(alias.import=!git index-pack --strict --stdin <"$PACK")", "import"},
               {.env = {"PACK=" + pack.string()}});
  return report.substr(report.find('\t') + 1);
}

Paths paths_in(std::string_view output) {
  auto paths = split(output, '\0');
  return {std::make_move_iterator(paths.begin()), std::make_move_iterator(paths.end())};
}

}  // namespace troupe::layers
