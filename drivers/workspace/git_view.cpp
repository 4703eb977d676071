#include "drivers/workspace/git_view.hpp"

#include <algorithm>
#include <array>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/git.hpp"
#include "drivers/workspace/git_config.hpp"
#include "drivers/workspace/git_queries.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

using Mount = SandboxMount::Kind;

constexpr std::size_t max_config = 16UL << 20;

// By the start of their names. Listed rather than excluded, since tools keep tokens in .git too.
constexpr auto needed_parts = std::to_array<std::string_view>(
    {"HEAD", "MERGE_", "commondir", "gitdir", "hooks", "index", "info", "lfs", "logs", "objects",
     "packed-refs", "refs", "reftable", "shallow", "sharedindex."});

class GitView {
 public:
  explicit GitView(const Survey& survey)
      : origin_(survey.origin), request_(origin_.request), unshown_(survey.unshown) {}

  Result<std::vector<SandboxMount>> create() {
    for (const auto& repository : origin_.repositories) {
      const auto shown = show(repository.common_dir)
                             .and_then([&](Done) { return show(repository.git_dir); })
                             .and_then([&](Done) { return excuse_unshown_files(repository); })
                             .and_then([&](Done) { return add_ignore_rules(repository); });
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
      return write_file(own, without_credentials(read_regular_file(real, max_config).value_or("")));
    }
    if (dangling || name.ends_with(".lock") ||
        std::ranges::none_of(needed_parts, [&](auto start) { return name.starts_with(start); })) {
      return Done{};
    }
    if (!origin_.copied && (name == "objects" || name == "lfs")) {
      const auto scratch = own.parent_path().string() + '-' + name;
      mounts_.push_back({Mount::overlay, part, real, scratch, scratch + "-work"});
      return make_folder(scratch).and_then([&](Done) { return make_folder(scratch + "-work"); });
    }
    auto skip = request_.hidden;
    return copy_tree(real, own, skip);
  }

  // Above the folder, a .git that only points to the git folder is not in view by itself.
  void show_pointer(const Repository& repository) {
    const auto pointer = repository.top / ".git";
    if (is_within(pointer, request_.folder) || pointer == repository.git_dir) {
      return;
    }
    mounts_.push_back(look_at(pointer).kind == Kind::link
                          ? SandboxMount{Mount::link, pointer, repository.git_dir}
                          : SandboxMount{Mount::read_only, pointer, pointer});
  }

  // Those of `git clone --shared` and `--reference`.
  void show_borrowed_objects(const fs::path& objects) {
    const auto lenders = read_regular_file(objects / "info/alternates", max_config);
    for (const auto& line : split(lenders.value_or(""), '\n')) {
      const auto lender = (objects / line).lexically_normal();
      if (look_at(lender / "pack").kind == Kind::folder &&
          std::ranges::count(mounts_, lender, &SandboxMount::target) == 0) {
        mounts_.push_back({Mount::read_only, lender, lender});
        show_borrowed_objects(lender);
      }
    }
  }

  // Otherwise git would take the tracked files that the job cannot see for deleted.
  Result<Done> excuse_unshown_files(const Repository& repository) {
    const auto found = unshown_.find(repository.top);
    if (found == unshown_.end()) {
      return Done{};
    }
    auto command = git_command(*request_.git, repository,
                               {"update-index", "-z", "--skip-worktree", "--stdin"});
    command.env.push_back("GIT_INDEX_FILE=" + (copies_.at(repository.git_dir) / "index").string());
    return output_of(command, found->second).map([](const auto&) { return Done{}; });
  }

  // So that `git add -A` commits neither what the user ignores everywhere, nor what stands in for
  // a hidden path.
  Result<Done> add_ignore_rules(const Repository& repository) {
    const auto info = copies_.at(repository.common_dir) / "info";
    auto rules = (request_.git ? global_ignore_rules(*request_.git, repository) : "") + '\n' +
                 read_regular_file(info / "exclude", max_config).value_or("") + '\n';
    for (const auto& path : request_.hidden) {
      if (const auto inner = path_from(repository.top, path)) {
        rules += ignore_rule_for(*inner);
      }
    }
    ::unlink((info / "exclude").c_str());  // It may be a link.
    return make_folder(info).and_then([&](Done) { return write_file(info / "exclude", rules); });
  }

  const Origin& origin_;
  const LayerRequest& request_;
  const std::map<fs::path, std::string>& unshown_;
  std::map<fs::path, fs::path> copies_;
  std::vector<SandboxMount> mounts_;
};

}  // namespace

Result<std::vector<SandboxMount>> create_git_view(const Survey& survey) {
  return GitView(survey).create();
}

}  // namespace troupe::layers
