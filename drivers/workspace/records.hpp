#pragma once

#include <cstdint>
#include <map>

#include "drivers/workspace/paths.hpp"
#include "drivers/workspace/workspace.hpp"

// This file defines the records that a layer stores, and the layout of its folder.
namespace troupe::layers {

enum class Kind : std::uint8_t { absent, file, link, folder, special };

// A Version is what lstat says of a path. Times are in nanoseconds.
struct Version {
  Kind kind = Kind::absent;
  std::uint32_t mode = 0;
  std::uint32_t uid = 0;
  std::uint32_t gid = 0;
  std::int64_t size = 0;
  std::int64_t mtime = 0;
  std::int64_t ctime = 0;
  std::uint64_t inode = 0;

  bool operator==(const Version&) const = default;
};

inline bool has_contents(const Version& version) {
  return version.kind == Kind::file || version.kind == Kind::link;
}

// A Scan says which kind of credentials a file holds, apart from the node's secrets. A folder is
// `plain` if every entry of it is in the view.
enum class Scan : std::uint8_t { unread, plain, private_key, certificates };

// An Original describes a path before the run. The user may overwrite the file meanwhile, so its
// contents have a second source.
struct Original {
  Version version;
  Version copy;  // This is the version of the copy that the job was given.
  bool tracked = false;
  std::string blob;          // The contents are in this git blob, if it is set.
  std::int64_t offset = -1;  // Otherwise they may be at this offset in the snapshot.
  bool committed = false;    // The file is known to equal the user's HEAD.
  bool ignored = false;
  Scan scan = Scan::unread;
};

using Entries = std::map<std::string, Original>;

struct Repository {
  fs::path top;
  fs::path git_dir;
  fs::path common_dir;  // This differs from `git_dir` in a linked worktree.
  std::string head;     // This is HEAD before the run, or empty if nothing was committed.
  std::string branch;   // This is the branch before the run, or empty if HEAD was detached.
};

struct Change {
  Version before;
  Version after;
  std::size_t id = 0;  // The id names the archived contents of both sides.
  bool withheld = false;
  // The change clashes with uncommitted edits, and `before` is the committed file.
  bool overlaps = false;
  bool added = false;      // The job added this new file to git.
  std::string moved_from;  // The job moved the file here from this path.
  // A side holds one of the job's secrets, or is the user's own file of credentials.
  bool is_secret = false;
};

using ChangeSet = std::map<std::string, Change>;

using Branches = std::map<std::string, std::string>;  // This maps short branch names to commits.

// GitState describes how a job left its repository.
struct GitState {
  std::string head;
  std::string branch;      // The branch is empty if HEAD is detached.
  std::string merge_head;  // This is the other side of a merge that is not committed yet.
  bool rebasing = false;
  Paths unmerged;
  // These are the branches with new commits, and the one that the job began on if it has moved.
  Branches branches;
  std::vector<std::string> stashes;
};

// BaseLayerChanges is what a layer takes over from its base. The ids refer to the base's contents.
struct BaseLayerChanges {
  // These changes are replayed in the view, so they are found again unless the job reverts them.
  ChangeSet shown;
  ChangeSet carried;  // These changes are not in the view, and join the findings as they are.
  std::string commit;
  Branches other_branches;
  GitState git;
  Paths by_products;  // These are the ignored files that the base made.
  std::string remark;
};

// An Origin describes the folder before the run. At the paths of `legacy.shown`, it describes the
// folder before the run's whole family.
struct Origin {
  LayerRequest request;
  bool copied = true;     // In storage format 1, the view may be the upper layer of an overlay.
  bool in_place = false;  // There is no view: jobs edit the folder itself.
  Entries entries;
  // These paths are never read or written: the state folder, special files, and git's own files.
  Paths unseen;
  Paths hidden;   // These files hold secrets, and are not in the view.
  Paths mounted;  // These ignored folders are too large to copy, and are overlays instead.
  Paths guarded;  // These paths are protected, besides the usual names.
  std::vector<Repository> repositories;  // Each repository comes before those nested in it.
  std::optional<Repository> main;        // The folder itself is in this repository.
  std::string known_commits;  // This has a line "^ID" for each ref of the main repository.
  std::vector<SandboxMount> git_mounts;
  BaseLayerChanges legacy;  // The name of this member is part of the stored format.

  // Returns an entry of the kind `absent` if the path did not exist.
  [[nodiscard]] const Original& at(const std::string& path) const;
  // Returns the innermost repository around the path, or null if there is none or git is missing.
  [[nodiscard]] const Repository* repository_of(const std::string& path) const;
  // Returns where the node finds what the job left at this path.
  [[nodiscard]] fs::path job_file(const std::string& path) const;
  // Returns where the node finds the job's own version of one of the user's git folders.
  [[nodiscard]] fs::path job_git_dir(const fs::path& git_dir) const;
};

// Findings record what the job did. They are written once.
struct Findings {
  LayerRequest request;
  std::optional<Repository> repository;
  ChangeSet changes;
  std::string commit;  // This is the job's last commit, if it made any.
  // These branches and stashes have new commits that `commit` does not lead to.
  Branches other_branches;
  GitState git;
  Paths guarded;
  Paths hidden;
  Paths nested;       // The job made a repository or a worktree in these folders.
  Paths now_ignored;  // The job took these files out of git, and they are ignored now.
  Paths touched;      // The job has written these files in the view. This member is not stored.
  bool keeps_git = false;          // The job's git folders hold commits that are not applied.
  bool marks_secrets = false;      // Earlier releases set neither `is_secret` nor the next member.
  bool secret_in_commits = false;  // The side commits hold one of the job's secrets.
  std::string remark;
};

// Progress is the journal that lets an apply or an undo go on after a crash.
struct Progress {
  bool applied = false;
  bool underway = false;  // The folder may be anywhere between the two states.
  bool reported = false;  // The changes have been reported in a run's record.
  Paths moved;  // Applying writes these paths. The others were already as the job left them.
};

// An AppliedFile is a path in a user's folder that jobs have changed since it was last committed.
struct AppliedFile {
  Version before;
  fs::path layer;  // This layer made the first of those changes, at the time `at`.
  Instant at;
  std::string blob;  // This is git's id for the contents that the latest job left.
  // The change was found gone at this time. It may come back, as it does from a stash.
  std::optional<Instant> gone_at;
};

struct AppliedChanges {
  fs::path folder;
  std::map<std::string, AppliedFile> files;
};

struct LayerFolder {
  fs::path root;

  // This folder and all that is in it exist only until the layer is settled.
  [[nodiscard]] fs::path live() const { return root / "live"; }
  [[nodiscard]] fs::path origin() const { return live() / "origin"; }
  [[nodiscard]] fs::path snapshot() const { return live() / "snapshot"; }
  [[nodiscard]] fs::path entries() const { return live() / "entries"; }
  // This manifest lists what a set-up's view held before any layer was put into it.
  [[nodiscard]] fs::path sources() const { return live() / "sources"; }
  // The view is the job's copy of the folder.
  [[nodiscard]] fs::path view() const { return live() / "view"; }
  // The manifest lists what the view held at first.
  [[nodiscard]] fs::path manifest() const { return live() / "manifest"; }
  // Returns the overlay's upper layer for one of the origin's `mounted` folders.
  [[nodiscard]] fs::path upper(const std::string& path) const { return live() / "upper" / path; }
  [[nodiscard]] fs::path git() const { return live() / "git"; }
  [[nodiscard]] fs::path scratch() const { return live() / "scratch"; }
  [[nodiscard]] fs::path by_products() const { return live() / "by-products"; }
  [[nodiscard]] fs::path removed_by_products() const { return live() / "removed"; }
  // This folder holds the base's contents, and nothing else.
  [[nodiscard]] LayerFolder base() const { return {live() / "base"}; }
  // The baseline is an origin that is `in_place`. It has its own name, so that it is never settled.
  [[nodiscard]] fs::path baseline() const { return live() / "baseline"; }
  // Returns the place of `path` in a tree that holds only the .gitignore files from before the run.
  [[nodiscard]] fs::path rules(const fs::path& path) const {
    return live() / "rules" / path.relative_path();
  }

  [[nodiscard]] fs::path findings() const { return root / "findings"; }
  [[nodiscard]] fs::path progress() const { return root / "progress"; }
  [[nodiscard]] fs::path contents() const { return root / "contents"; }
  [[nodiscard]] fs::path pack() const { return contents() / "commits.pack"; }
  [[nodiscard]] fs::path lfs_objects() const { return contents() / "lfs"; }
  // This file holds, as patches, the job's commits that its HEAD does not lead to.
  [[nodiscard]] fs::path side_commits() const { return contents() / "commits.log"; }
  [[nodiscard]] fs::path kept_git() const { return root / "git"; }
  // These files hold a file's bytes, or a link's target.
  [[nodiscard]] fs::path before(const Change& change) const {
    return contents() / (std::to_string(change.id) + ".before");
  }
  [[nodiscard]] fs::path after(const Change& change) const {
    return contents() / (std::to_string(change.id) + ".after");
  }
};

// Writes one of the records above atomically and durably.
template <class Record>
Result<Done> store(const fs::path& file, const Record& record);

// Returns nothing if there is no such file.
template <class Record>
Result<std::optional<Record>> load(const fs::path& file);

// An origin's entries are in a file of their own, the layer's `entries`, which must be there first.
Result<Done> store_origin(const fs::path& file, Origin origin);
Result<std::optional<Origin>> load_origin(const fs::path& file);

}  // namespace troupe::layers
