#include "drivers/workspace/surveyed_repository.hpp"

#include <algorithm>

#include "drivers/posix/environment.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {

const GitIndex::Entry* SurveyedRepository::find(const std::string& path) const {
  const auto name = paths.from_top(path);
  const auto found = std::ranges::lower_bound(index.entries(), name, {}, &GitIndex::Entry::path);
  return found != index.entries().end() && found->path == name ? &*found : nullptr;
}

bool SurveyedRepository::record_blob(const GitIndex::Entry& tracked, Original& file) const {
  if (!index.matches_stamp(tracked, stamp_of(file.version))) {
    return false;
  }
  file.blob = index.blob(tracked);
  file.committed = has_commits && !staged.contains(tracked.path);
  return true;
}

// A checkout that Troupe has just made has nothing staged and nothing ignored.
Result<SurveyedRepository> survey_repository(const LayerRequest& request, Repository& repository,
                                             const fs::path& scratch) {
  auto git = git_in(request, repository);
  SurveyedRepository found{PathMap(request.folder, repository),
                           read_settings(git, repository, request.target)};
  found.index = copy_index(git, repository, found.settings, scratch);
  found.known_commits = read_refs(git, repository);
  found.has_commits = !repository.head.empty();
  if (request.target == ChangeTarget::folder) {
    git.set_variable("GIT_INDEX_FILE", scratch);
    if (found.has_commits) {
      found.staged =
          paths_in(git.run({"diff-index", "--cached", "--name-only", "-z", repository.head}));
    }
    for (const auto& path : ignored_in(git, repository, request.folder)) {
      found.ignored.insert(found.paths.from_folder(path).value_or(""));
    }
  }
  ::unlink(scratch.c_str());
  return git.result(std::move(found)).map_error([&](Failure failure) {
    failure.message += " (in " + repository.top.string() + ')';
    return failure;
  });
}

Result<std::optional<Repository>> enclosing_repository(const LayerRequest& request) {
  auto top = request.folder;
  while (top.has_relative_path() && !repository_at(top)) {
    top = top.parent_path();
  }
  const auto repository = repository_at(top);
  const auto inner = path_from(top, request.folder);
  const auto owner = stat_entry(top / ".git").uid;
  std::error_code no_home;
  if (!request.git || !repository || !inner ||
      fs::equivalent(top, env_value("HOME").value_or(""), no_home) ||
      (owner != ::geteuid() && owner != stat_entry(request.folder).uid)) {
    return std::nullopt;
  }
  auto git = git_in(request, *repository);
  const bool is_ignored = !ignored_among(git, {*inner}).empty();
  const auto asked = git.result(Done{});
  if (!asked && asked.error().fault == Fault::storage) {
    return failure_of(asked);
  }
  return asked && !is_ignored ? repository : std::nullopt;
}

}  // namespace troupe::layers
