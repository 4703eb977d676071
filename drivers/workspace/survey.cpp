#include "drivers/workspace/survey.hpp"

#include <algorithm>
#include <unordered_map>

#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/workspace/git.hpp"
#include "drivers/workspace/git_queries.hpp"
#include "drivers/workspace/selection.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

constexpr std::int64_t max_saved_file = 4L << 20;
constexpr std::int64_t max_snapshot = 64L << 20;

// The repository above the folder, unless it is one that the folder is in only by accident.
std::optional<Repository> enclosing_repository(const LayerRequest& request) {
  auto top = request.folder;
  while (top.has_relative_path() && !repository_at(top)) {
    top = top.parent_path();
  }
  const auto repository = repository_at(top);
  const auto inner = path_from(top, request.folder);
  const auto owner = look_at(top / ".git").uid;
  std::error_code no_home;
  if (!request.git || !repository || !inner ||
      fs::equivalent(top, env_value("HOME").value_or(""), no_home) ||
      (owner != ::geteuid() && owner != look_at(request.folder).uid)) {
    return std::nullopt;
  }
  const auto ignored = ignored_among(*request.git, *repository, {*inner});
  return ignored && ignored->empty() ? repository : std::nullopt;
}

class Surveyor {
 public:
  explicit Surveyor(const LayerRequest& request)
      : request_(request),
        layer_{request.layer},
        snapshot_(::open(layer_.snapshot().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) {
    origin_.request = request;
    exclude(request.layer);
    for (const auto& path : request.hidden) {
      exclude(path);
    }
  }

  Result<Survey> run() && {
    Result<Done> going = Done{};
    if (const auto above = enclosing_repository(request_)) {
      going = adopt(*above);
      for (auto folder = request_.folder; going && folder != above->top;) {
        folder = folder.parent_path();
        going = save_rules(folder);
      }
    }
    return going.and_then([&](Done) { return walk(""); }).map([&](Done) {
      return std::move(survey_);
    });
  }

 private:
  void exclude(const fs::path& path) {
    if (const auto inner = path_from(request_.folder, path)) {
      origin_.unseen.insert(*inner);
    }
  }

  Result<Done> walk(const std::string& path) {
    const auto folder = path.empty() ? request_.folder : request_.folder / path;
    const auto names = names_in(folder);
    if (!names) {
      origin_.unseen.insert(path);
      return path.empty() ? system_failure("read " + folder.string()) : Result<Done>(Done{});
    }
    const auto repository = names->contains(".git") ? repository_at(folder) : std::nullopt;
    auto going = repository ? adopt(*repository) : Done{};
    if (going && names->contains(".gitignore")) {
      going = save_rules(folder);
    }
    for (auto name = names->begin(); going && name != names->end(); ++name) {
      going = note(child_of(path, *name));
    }
    return going;
  }

  Result<Done> note(const std::string& path) {
    const auto file = request_.folder / path;
    const auto version = look_at(file);
    if (version.kind == Kind::link) {
      survey_.links.insert(path);  // Even an ignored one can lead to what must be protected.
    }
    if (origin_.unseen.contains(path) || is_git_name(leaf_of(path)) || path.size() > max_path ||
        version.kind == Kind::special || version.kind == Kind::absent) {
      origin_.unseen.insert(path);
      return Done{};
    }
    survey_.foreign = survey_.foreign || version.uid != uid_ || version.gid != gid_;
    const auto indexed = index_.find(path);
    auto& entry = origin_.entries[path] = {.version = version, .tracked = indexed != index_.end()};
    if (version.kind == Kind::folder) {
      return walk(path);
    }
    if (version.kind == Kind::link) {
      return save(entry, link_text(file));
    }
    if (entry.tracked && indexed->second.describes(version)) {
      entry.blob = indexed->second.blob;
    } else if (version.size <= std::min(max_saved_file, max_snapshot - saved_)) {
      return save(entry, read_regular_file(file, max_saved_file).value_or(""));
    }
    return Done{};
  }

  Result<Done> save(Original& entry, const std::string& bytes) {
    if (std::ssize(bytes) != entry.version.size) {
      return Done{};
    }
    if (!write_all(snapshot_.get(), bytes)) {
      return system_failure("write " + layer_.snapshot().string());
    }
    entry.offset = std::exchange(saved_, saved_ + entry.version.size);
    return Done{};
  }

  Result<Done> save_rules(const fs::path& folder) {
    const auto rules = read_regular_file(folder / ".gitignore", max_saved_file);
    return make_folders(layer_.rules(folder)).and_then([&](Done) {
      return write_file(layer_.rules(folder) / ".gitignore", rules.value_or(""));
    });
  }

  Result<Done> adopt(const Repository& repository) {
    origin_.repositories.push_back(repository);
    exclude(repository.git_dir);
    exclude(repository.common_dir);
    const auto hooks = repository.common_dir / "hooks";
    for (const auto& name : names_in(hooks).value_or(Paths{})) {
      survey_.run_by_git.push_back(hooks / name);
    }
    if (!request_.git) {
      return Done{};
    }
    if (is_within(request_.folder, repository.top)) {
      origin_.main = repository;
    }
    const auto& git = *request_.git;
    return read_index(git, repository)
        .and_then([&](std::vector<IndexEntry> entries) {
          note_index(repository, std::move(entries));
          return ignored_in(git, repository, request_.folder);
        })
        .and_then([&](const Paths& ignored) {
          std::ranges::for_each(ignored, [&](const auto& path) { exclude(repository.top / path); });
          return paths_in_config(git, repository);
        })
        .and_then([&](const std::vector<fs::path>& paths) {
          survey_.run_by_git.insert(survey_.run_by_git.end(), paths.begin(), paths.end());
          return make_folders(layer_.rules(repository.top));
        });
  }

  void note_index(const Repository& repository, std::vector<IndexEntry> entries) {
    for (auto& entry : entries) {
      const auto path = path_from(request_.folder, repository.top / entry.path);
      if (path && !covers(origin_.unseen, *path)) {
        index_[*path] = std::move(entry);
      } else if (entry.merged) {
        survey_.unshown[repository.top] += entry.path + '\0';
      }
    }
  }

  const LayerRequest& request_;
  LayerFolder layer_;
  Fd snapshot_;
  std::int64_t saved_ = 0;
  uid_t uid_ = ::geteuid();
  gid_t gid_ = ::getegid();
  std::unordered_map<std::string, IndexEntry> index_;
  Survey survey_;
  Origin& origin_ = survey_.origin;
};

}  // namespace

Result<Survey> survey_folder(const LayerRequest& request) { return Surveyor(request).run(); }

}  // namespace troupe::layers
