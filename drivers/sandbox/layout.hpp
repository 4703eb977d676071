#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace troupe {

struct SandboxMount {
  enum class Kind : std::uint8_t {
    read_only,
    writable,
    overlay,  // Reads fall through `upper` to `source`, and writes stay in `upper`.
    link,     // This is a symbolic link to `source`.
    hidden,   // This is an empty, read-only folder.
    omitted,  // The read-only mount above the target does not show this file or folder.
  };

  Kind kind = Kind::read_only;
  std::filesystem::path target;
  std::filesystem::path source;
  std::filesystem::path upper;
  // This is an overlay's scratch folder, on the file system of `upper`.
  std::filesystem::path work;
};

// A layout lists all that a sandbox has, besides /proc and /dev. A mount lies over those with
// shorter targets, and over earlier ones with the same target.
struct SandboxLayout {
  std::vector<SandboxMount> mounts;
  std::filesystem::path cwd = "/";
  bool host_network = false;
};

// Returns mounts for the system's programs and libraries, and for the parts of /etc that they need
// and that hold no secret.
std::vector<SandboxMount> system_mounts();

// Returns the mount that decides what is at `path`, or null if there is none.
const SandboxMount* mount_at(const std::filesystem::path& path,
                             const std::vector<SandboxMount>& mounts);

// An omission counts only where the host's own files show through a read-only mount above it, so
// not in a workspace, and not where a mount names that very path.
std::vector<std::filesystem::path> omitted_paths(std::vector<SandboxMount> mounts);

// Returns bubblewrap's options, to be followed by "--" and a command. The command is process 1.
std::vector<std::string> bubblewrap_options(SandboxLayout layout);

// Whether `path` is `folder` or lies below it, going by the names alone.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace troupe
