#pragma once

#include "drivers/git/git.hpp"
#include "drivers/git/index.hpp"
#include "drivers/workspace/records.hpp"

// These functions query the user's repository. Paths are relative to its top folder.
namespace troupe::layers {

// Returns the repository whose .git is in this very folder. git is not asked, since it would also
// accept a folder that a job has made to look like a bare repository.
std::optional<Repository> repository_at(const fs::path& top);

// PathMap converts paths between a folder and a repository that is around it or in it.
class PathMap {
 public:
  PathMap(const fs::path& folder, const Repository& repository);

  // Returns nothing for a path that is outside the folder.
  [[nodiscard]] std::optional<std::string> from_folder(const std::string& in_repository) const;
  [[nodiscard]] std::string from_top(const std::string& in_folder) const;

 private:
  // Each prefix ends with a slash or is empty, and at least one is empty.
  std::string down_to_folder_;
  std::string down_to_top_;
};

// Returns a git that can reach no remote. Callers must keep to commands that run no filter, since a
// filter may be a script that a job wrote.
Git git_in(const LayerRequest& request, const Repository& repository);

// Returns a git with no repository and no settings, for comparing files.
Git plain_git(const fs::path& program);

// GitSettings holds those of the user's settings, of any scope, that matter to a job.
struct GitSettings {
  Digest::Algorithm algorithm = Digest::Algorithm::sha1;
  std::vector<fs::path> run_by_git;  // These are the folder of hooks, and included config files.
  std::string global_ignore_rules;
  std::string for_the_job;  // This config decides how files are checked out.
};

GitSettings read_settings(Git& git, const Repository& repository, ChangeTarget target);

// Records HEAD in `repository`, and returns a line "^ID" for each ref that a job is given.
std::string read_refs(Git& git, Repository& repository);

// Leaves a copy of the repository's index at `copy`, and reads that.
GitIndex copy_index(Git& git, const Repository& repository, const GitSettings& settings,
                    const fs::path& copy);

FileStamp stamp_of(const Version& file);

// Returns those of the paths that the rules in git's work tree ignore, tracked or not.
Paths ignored_among(Git& git, const Paths& paths);

// Returns the ignored untracked files and whole folders, as far as they are in `folder`.
Paths ignored_in(Git& git, const Repository& repository, const fs::path& folder);

// Adds a pack's objects to git's repository, having checked them. Returns the pack's name there.
std::string import_pack(Git& git, const fs::path& pack);

// Splits the output of a command that ran with `-z` into paths.
Paths paths_in(std::string_view output);

}  // namespace troupe::layers
