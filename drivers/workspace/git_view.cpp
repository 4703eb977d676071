#include "drivers/workspace/git_view.hpp"

#include <algorithm>
#include <array>

#include "drivers/git/names.hpp"
#include "drivers/git/raw_diff.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/secrets/secrets.hpp"
#include "drivers/workspace/credentials.hpp"
#include "drivers/workspace/git_config.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

using Mount = SandboxMount::Kind;

constexpr std::size_t max_config = 16UL << 20;

// Entries of a git folder are copied if their names start with one of these. This is an allowlist,
// since tools keep tokens in .git too.
constexpr auto needed_parts = std::to_array<std::string_view>(
    {"HEAD", "MERGE_", "commondir", "gitdir", "hooks", "info", "logs", "origin.git", "packed-refs",
     "refs", "reftable", "shallow"});

// Returns the alternate object folders, which `git clone --shared` and `--reference` set up.
std::vector<fs::path> alternates_of(const fs::path& objects) {
  std::vector<fs::path> alternates;
  const auto listed = read_regular_file(objects / "info/alternates", max_config);
  for (const auto& line : split(listed.value_or(""), '\n')) {
    const auto alternate = (objects / line).lexically_normal();
    if (stat_entry(alternate / "pack").kind == Kind::folder) {
      alternates.push_back(alternate);
    }
  }
  return alternates;
}

// Unstages hidden files, since `git diff --cached` would show a secret that the user has staged.
// Paths that leave the index are removed from `paths` too.
void unstage(Git& git, const Repository& repository, Paths& paths, const auto& is_hidden) {
  const auto head = repository.head.empty() ? git.line({"hash-object", "-t", "tree", "--stdin"})
                                            : repository.head;
  const auto raw = split(git.run({"diff-index", "--cached", "-z", head}), '\0');
  GitCall committed;
  for (const auto& edit : parse_raw_diff(raw)) {
    if (paths.contains(edit.path) && is_hidden(edit.path)) {
      committed.input += edit.old_mode + ' ' + edit.old_id + '\t' + edit.path + '\0';
      if (edit.status == "A") {
        paths.erase(edit.path);
      }
    }
  }
  git.run({"update-index", "-z", "--index-info"}, committed);
}

Result<Done> write_lines(const fs::path& file, std::string_view text, const auto& is_left_out) {
  std::string kept;
  for (const auto& line : split(text, '\n')) {
    kept += is_left_out(line) ? "" : line + '\n';
  }
  return write_file(file, kept);
}

class GitView {
 public:
  explicit GitView(Survey& survey)
      : origin_(survey.origin), request_(origin_.request), surveyed_(survey.repositories) {}

  Result<std::vector<SandboxMount>> create() {
    for (const auto& repository : origin_.repositories) {
      const auto shown = show(repository.common_dir)
                             .and_then([&](Done) { return show(repository.git_dir); })
                             .and_then([&](Done) { return show_objects(repository.common_dir); })
                             .and_then([&](Done) { return show_index(repository); })
                             .and_then([&](Done) { return add_settings(repository); });
      if (!shown) {
        return failure_of(shown);
      }
      show_pointer(repository);
      show_borrowed_objects(repository.common_dir / "objects");
    }
    return mounts_;
  }

 private:
  Result<Done> show(const fs::path& git_dir) {
    const auto own = LayerFolder{request_.layer}.git() / std::to_string(copies_.size());
    if (!copies_.emplace(git_dir, own).second) {
      return Done{};
    }
    mounts_.push_back({Mount::writable, git_dir, own});
    auto shown = make_folders(own);
    for (const auto& name : names_in(git_dir).value_or(Paths{})) {
      shown = shown.and_then([&](Done) { return show_part(git_dir / name, own / name); });
    }
    return shown;
  }

  Result<Done> show_part(const fs::path& part, const fs::path& own) {
    const auto name = part.filename().string();
    std::error_code dangling;
    const auto real = fs::canonical(part, dangling);
    if (name == "config" || name == "config.worktree") {
      return write_lines(own, without_credentials(read_regular_file(real, max_config).value_or("")),
                         [&](const auto& line) { return holds_any(line, secrets_); });
    }
    if (name == "packed-refs") {
      return write_lines(own, read_regular_file(real, SIZE_MAX).value_or(""),
                         [](const auto& line) { return line.ends_with(" refs/stash"); });
    }
    if (dangling || name.ends_with(".lock") ||
        std::ranges::none_of(needed_parts, [&](auto start) { return name.starts_with(start); })) {
      return Done{};
    }
    auto skip = request_.hidden;
    // The user's stash may hold hidden files, and a job's `git stash pop` could take it by mistake.
    skip.insert({real / "stash", real / "refs/stash"});  // The stash is both in refs and in logs.
    for (const auto& hook : name == "hooks" ? names_in(real).value_or(Paths{}) : Paths{}) {
      if (holds_any(read_regular_file(real / hook, max_scanned).value_or(""), secrets_)) {
        skip.insert(real / hook);
      }
    }
    return copy_tree(real, own, skip);
  }

  // The job reads the user's objects as an alternate, and writes its own beside them. git-lfs finds
  // an alternate's LFS objects by itself. Another user's objects may be out of a sandbox's reach,
  // so they are copied.
  Result<Done> show_objects(const fs::path& common_dir) {
    const auto& own = copies_.at(common_dir);
    const auto objects = real_path(common_dir / "objects");
    const auto lfs = real_path(common_dir / "lfs/objects");
    if (stat_entry(own / "objects").kind != Kind::absent) {
      return Done{};
    }
    if (stat_entry(objects).uid != ::geteuid()) {
      std::set<fs::path> unreadable;
      return copy_tree(objects, own / "objects", unreadable)
          .and_then([&](Done) { return make_folder(own / "lfs"); })
          .and_then([&](Done) { return copy_tree(lfs, own / "lfs/objects", unreadable); });
    }
    const auto alternate = "/troupe/git" / own.filename();
    mounts_.push_back({Mount::read_only, alternate / "objects", objects});
    if (stat_entry(lfs).kind == Kind::folder) {
      mounts_.push_back({Mount::read_only, alternate / "lfs/objects", lfs});
    }
    auto alternates = (alternate / "objects").string() + '\n';
    for (const auto& further : alternates_of(common_dir / "objects")) {
      alternates += further.string() + '\n';
    }
    return make_folders(own / "objects/info")
        .and_then([&](Done) { return make_folder(own / "objects/pack"); })
        .and_then([&](Done) { return write_file(own / "objects/info/alternates", alternates); });
  }

  // A .git above the folder that only points to the git folder is outside the view, so it needs a
  // mount.
  void show_pointer(const Repository& repository) {
    const auto pointer = repository.top / ".git";
    if (is_within(pointer, request_.folder) || pointer == repository.git_dir) {
      return;
    }
    mounts_.push_back(stat_entry(pointer).kind == Kind::link
                          ? SandboxMount{Mount::link, pointer, repository.git_dir}
                          : SandboxMount{Mount::read_only, pointer, pointer});
  }

  void show_borrowed_objects(const fs::path& objects) {
    for (const auto& alternate : alternates_of(objects)) {
      if (std::ranges::count(mounts_, alternate, &SandboxMount::target) == 0) {
        mounts_.push_back({Mount::read_only, alternate, alternate});
        show_borrowed_objects(alternate);
      }
    }
  }

  // The index gets the stat data of the copies, or the job's first `git status` would read every
  // file. Tracked files that the job cannot see are marked skip-worktree, or git would take them
  // for deleted.
  Result<Done> show_index(const Repository& repository) {
    const auto own = copies_.at(repository.git_dir) / "index";
    const auto surveyed = surveyed_.find(repository.top);
    if (surveyed == surveyed_.end()) {
      std::set<fs::path> missing;
      return copy_tree(repository.git_dir / "index", own, missing);
    }
    auto& index = surveyed->second.index;
    const PathMap paths(request_.folder, repository);
    Paths unshown;
    for (const auto& entry : index.entries()) {
      const auto path = paths.from_folder(entry.path);
      const auto& file = origin_.at(path.value_or(""));
      if (!file.blob.empty()) {
        index.set_stamp(entry, stamp_of(file.copy));
      } else if (entry.merged && file.version.kind == Kind::absent &&
                 (!path || covers(origin_.unseen, *path) || origin_.hidden.contains(*path))) {
        unshown.insert(entry.path);
      }
    }
    const auto is_hidden = [&](const std::string& path) {
      return origin_.hidden.contains(paths.from_folder(path).value_or(""));
    };
    auto git = git_in(request_, repository);
    git.then([&] { return index.write(own); });
    git.set_variable("GIT_INDEX_FILE", own);
    if (std::ranges::any_of(unshown, is_hidden)) {
      unstage(git, repository, unshown, is_hidden);
    }
    if (!unshown.empty()) {
      git.run({"update-index", "-z", "--skip-worktree", "--stdin"}, with_paths(unshown));
    }
    return git.result(Done{});
  }

  // The ignore rules keep `git add -A` from committing what the user ignores globally, or the
  // placeholder of a hidden path.
  Result<Done> add_settings(const Repository& repository) {
    const auto& own = copies_.at(repository.common_dir);
    const auto surveyed = surveyed_.find(repository.top);
    const auto settings = surveyed == surveyed_.end() ? GitSettings{} : surveyed->second.settings;
    auto rules = settings.global_ignore_rules + '\n' +
                 read_regular_file(own / "info/exclude", max_config).value_or("") + '\n';
    for (const auto& path : request_.hidden) {
      if (const auto inner = path_from(repository.top, path)) {
        rules += ignore_rule_for(*inner);
      }
    }
    const auto config = read_regular_file(own / "config", max_config).value_or("");
    ::unlink((own / "info/exclude").c_str());  // The file may be a link.
    return make_folder(own / "info")
        .and_then([&](Done) { return write_file(own / "info/exclude", rules); })
        .and_then([&](Done) { return write_file(own / "config", config + settings.for_the_job); });
  }

  const Origin& origin_;
  const LayerRequest& request_;
  std::map<fs::path, SurveyedRepository>& surveyed_;
  std::vector<std::string> secrets_ = readable_secrets(request_.node_secrets);
  std::map<fs::path, fs::path> copies_;
  std::vector<SandboxMount> mounts_;
};

}  // namespace

Result<std::vector<SandboxMount>> create_git_view(Survey& survey) {
  return GitView(survey).create();
}

}  // namespace troupe::layers
