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

// A path before the run. The user may overwrite it meanwhile, so its contents have a second source.
struct Original {
  Version version;
  Version copy;  // In a layer that is a copy.
  bool tracked = false;
  std::string blob;          // The contents, as git's name for them;
  std::int64_t offset = -1;  // or as a place in the snapshot.
};

struct Repository {
  fs::path top;
  fs::path git_dir;
  fs::path common_dir;  // Differs from `git_dir` in a linked worktree.
};

struct Change {
  Version before;
  Version after;
  std::size_t id = 0;  // Names the contents of both.
  bool withheld = false;
};

using ChangeSet = std::map<std::string, Change>;

// What a layer takes over from its base. The ids are those of the base's contents.
struct Legacy {
  ChangeSet shown;    // Replayed in the view, and so found again unless the job takes them back.
  ChangeSet carried;  // Not in view. They join the findings as they are.
  std::string commit;
  std::string remark;
};

// The folder before the run; at the paths of `legacy.shown`, before the run's family.
struct Origin {
  LayerRequest request;
  bool copied = false;
  bool in_place = false;  // There is no view: jobs edit the folder itself.
  std::map<std::string, Original> entries;
  Paths unseen;   // Never read or written: hidden, ignored, special, or git's own.
  Paths guarded;  // Protected, besides the usual names.
  std::vector<Repository> repositories;  // Each before those within it.
  std::optional<Repository> main;        // The one that the folder itself is in.
  std::string known_commits;             // A line "^ID" for each of its refs.
  std::vector<SandboxMount> git_mounts;
  Legacy legacy;

  // Absent if there was nothing.
  [[nodiscard]] const Original& at(const std::string& path) const;
  // The innermost. Null if there is none, or no git to ask.
  [[nodiscard]] const Repository* repository_of(const std::string& path) const;
};

// What the job did. Written once.
struct Findings {
  LayerRequest request;
  std::optional<Repository> repository;
  ChangeSet changes;
  std::string commit;  // The last of the job's, if it made any.
  std::string remark;
};

// The journal.
struct Progress {
  bool applied = false;
  bool underway = false;  // The folder may be anywhere between the two states.
  Paths moved;            // What applying writes. The rest was there already.
};

struct LayerFolder {
  fs::path root;

  // Until the layer is settled.
  [[nodiscard]] fs::path live() const { return root / "live"; }
  [[nodiscard]] fs::path origin() const { return live() / "origin"; }
  [[nodiscard]] fs::path snapshot() const { return live() / "snapshot"; }
  [[nodiscard]] fs::path view() const { return live() / "view"; }  // The upper layer, or the copy.
  [[nodiscard]] fs::path work() const { return live() / "work"; }
  [[nodiscard]] fs::path git() const { return live() / "git"; }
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
  // A file's bytes, or a link's text.
  [[nodiscard]] fs::path before(const Change& change) const {
    return contents() / (std::to_string(change.id) + ".before");
  }
  [[nodiscard]] fs::path after(const Change& change) const {
    return contents() / (std::to_string(change.id) + ".after");
  }
};

// Atomic and durable. For Origin, Findings and Progress.
template <class Record>
Result<Done> store(const fs::path& file, const Record& record);

// None if there is no such file.
template <class Record>
Result<std::optional<Record>> load(const fs::path& file);

}  // namespace troupe::layers
