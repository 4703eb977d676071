#pragma once

#include <cstdint>
#include <map>

#include "drivers/workspace/paths.hpp"
#include "drivers/workspace/workspace.hpp"

// What a layer remembers, and where.
namespace troupe::layers {

enum class Kind : std::uint8_t { absent, file, link, folder, special };

// What lstat says of a path. Times are in nanoseconds.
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

// What a look into a file found, apart from the node's secrets. A folder is `plain` if every entry
// of it is in the view.
enum class Scan : std::uint8_t { unread, plain, private_key, certificates };

// A path before the run. The user may overwrite it meanwhile, so its contents have a second source.
struct Original {
  Version version;
  Version copy;  // As the job was given it.
  bool tracked = false;
  std::string blob;          // The contents, as git's name for them;
  std::int64_t offset = -1;  // or as a place in the snapshot.
  bool committed = false;    // It is known to equal the user's HEAD.
  bool ignored = false;
  Scan scan = Scan::unread;
};

using Entries = std::map<std::string, Original>;

struct Repository {
  fs::path top;
  fs::path git_dir;
  fs::path common_dir;  // Differs from `git_dir` in a linked worktree.
  std::string head;     // Before the run. Empty while nothing is committed.
  std::string branch;   // Likewise. Empty if HEAD was detached.
};

struct Change {
  Version before;
  Version after;
  std::size_t id = 0;  // Names the contents of both.
  bool withheld = false;
  bool overlaps = false;   // It clashes with uncommitted edits, and `before` is the committed file.
  bool added = false;      // The job added this new file to git.
  std::string moved_from;  // The deleted file that this one was.
};

using ChangeSet = std::map<std::string, Change>;

using Branches = std::map<std::string, std::string>;  // Commits, by short names.

// How a job left its repository.
struct GitState {
  std::string head;
  std::string branch;      // Empty if HEAD is detached.
  std::string merge_head;  // The other side of a merge that is not committed yet.
  bool rebasing = false;
  Paths unmerged;
  Branches branches;  // Those with new commits, and the one that the job began on if it has moved.
  std::vector<std::string> stashes;
};

// What a layer takes over from its base. The ids are those of the base's contents.
struct BaseLayerChanges {
  ChangeSet shown;    // Replayed in the view, and so found again unless the job takes them back.
  ChangeSet carried;  // Not in view. They join the findings as they are.
  std::string commit;
  Branches other_branches;
  GitState git;
  Paths by_products;  // The ignored files that it made.
  std::string remark;
};

// The folder before the run; at the paths of `legacy.shown`, before the run's family.
struct Origin {
  LayerRequest request;
  bool copied = true;     // In storage format 1, the view may be the upper layer of an overlay.
  bool in_place = false;  // There is no view: jobs edit the folder itself.
  Entries entries;
  Paths unseen;   // Never read or written: the state folder, special files, and git's own.
  Paths hidden;   // Files with secrets, which are not in the view.
  Paths mounted;  // Ignored folders that are too large to copy, and are overlays instead.
  Paths guarded;  // Protected, besides the usual names.
  std::vector<Repository> repositories;  // Each before those within it.
  std::optional<Repository> main;        // The one that the folder itself is in.
  std::string known_commits;             // A line "^ID" for each of its refs.
  std::vector<SandboxMount> git_mounts;
  BaseLayerChanges legacy;  // The name of this member is part of the stored format.

  // Absent if there was nothing.
  [[nodiscard]] const Original& at(const std::string& path) const;
  // The innermost. Null if there is none, or no git to ask.
  [[nodiscard]] const Repository* repository_of(const std::string& path) const;
  // Where the node finds what the job left at this path.
  [[nodiscard]] fs::path job_file(const std::string& path) const;
  // Where the node finds the job's own version of one of the user's git folders.
  [[nodiscard]] fs::path job_git_dir(const fs::path& git_dir) const;
};

// What the job did. Written once.
struct Findings {
  LayerRequest request;
  std::optional<Repository> repository;
  ChangeSet changes;
  std::string commit;       // The last of the job's, if it made any.
  Branches other_branches;  // With new commits that `commit` does not lead to. Stashes count.
  GitState git;
  Paths guarded;
  Paths hidden;
  Paths nested;            // Folders in which the job made a repository or a worktree.
  Paths now_ignored;       // Files that the job took out of git, and that are ignored now.
  Paths touched;           // Every file in the view that the job has written. This is not stored.
  bool keeps_git = false;  // The job's git folders hold commits that do not arrive.
  std::string remark;
};

// The journal.
struct Progress {
  bool applied = false;
  bool underway = false;  // The folder may be anywhere between the two states.
  bool reported = false;  // The changes have been in a record.
  Paths moved;            // What applying writes. The rest was there already.
};

struct LayerFolder {
  fs::path root;

  // Until the layer is settled.
  [[nodiscard]] fs::path live() const { return root / "live"; }
  [[nodiscard]] fs::path origin() const { return live() / "origin"; }
  [[nodiscard]] fs::path snapshot() const { return live() / "snapshot"; }
  [[nodiscard]] fs::path entries() const { return live() / "entries"; }
  [[nodiscard]] fs::path view() const { return live() / "view"; }  // The job's copy of the folder.
  [[nodiscard]] fs::path manifest() const {
    return live() / "manifest";
  }  // What that held at first.
  // The upper layer for one of the origin's `mounted` folders.
  [[nodiscard]] fs::path upper(const std::string& path) const { return live() / "upper" / path; }
  [[nodiscard]] fs::path git() const { return live() / "git"; }
  [[nodiscard]] fs::path scratch() const { return live() / "scratch"; }
  [[nodiscard]] fs::path by_products() const { return live() / "by-products"; }
  [[nodiscard]] fs::path removed_by_products() const { return live() / "removed"; }
  // Holds the base's contents, and nothing else.
  [[nodiscard]] LayerFolder base() const { return {live() / "base"}; }
  // An origin that is `in_place`, under a name by which nothing is ever settled.
  [[nodiscard]] fs::path baseline() const { return live() / "baseline"; }
  // Stands for `path` in a tree that holds only the .gitignore files from before the run.
  [[nodiscard]] fs::path rules(const fs::path& path) const {
    return live() / "rules" / path.relative_path();
  }

  [[nodiscard]] fs::path findings() const { return root / "findings"; }
  [[nodiscard]] fs::path progress() const { return root / "progress"; }
  [[nodiscard]] fs::path contents() const { return root / "contents"; }
  [[nodiscard]] fs::path pack() const { return contents() / "commits.pack"; }
  [[nodiscard]] fs::path lfs_objects() const { return contents() / "lfs"; }
  // The job's commits that its HEAD does not lead to, as patches.
  [[nodiscard]] fs::path side_commits() const { return contents() / "commits.log"; }
  [[nodiscard]] fs::path kept_git() const { return root / "git"; }
  // A file's bytes, or a link's text.
  [[nodiscard]] fs::path before(const Change& change) const {
    return contents() / (std::to_string(change.id) + ".before");
  }
  [[nodiscard]] fs::path after(const Change& change) const {
    return contents() / (std::to_string(change.id) + ".after");
  }
};

// Atomic and durable. For Findings and Progress.
template <class Record>
Result<Done> store(const fs::path& file, const Record& record);

// None if there is no such file.
template <class Record>
Result<std::optional<Record>> load(const fs::path& file);

// An origin's entries are in a file of their own, the layer's `entries`, which must be there first.
Result<Done> store_origin(const fs::path& file, Origin origin);
Result<std::optional<Origin>> load_origin(const fs::path& file);

}  // namespace troupe::layers
