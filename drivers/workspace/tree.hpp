#pragma once

#include <fcntl.h>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/records.hpp"

// These functions inspect, copy and remove folders and their entries.
namespace troupe::layers {

// Returns the kind `absent` if lstat fails. A link at the end of the path is not followed.
Version stat_entry(const fs::path& path, int from = AT_FDCWD);

Version version_of(const Fd& file);

// Whether the entry is the very one that `earlier` describes. Its inode alone could be a reused
// one.
bool is_same_inode(const fs::path& path, const Version& earlier);

// Whether an overlay shows nothing from below in this folder of its upper layer.
bool is_opaque(const fs::path& folder);

std::string link_text(const fs::path& link, int from = AT_FDCWD);

// Opens a path for reading. Fails with ELOOP if any part of it is a link, and never waits on a
// FIFO.
Fd open_without_links(const fs::path& path, int flags = 0);

// Opens what the job has at this path, unless it is of another kind or lies behind a link. Nothing
// else is ever opened, so this is safe while the job is at work. A link is opened for `link_text`.
Fd open_job_entry(const Origin& origin, const std::string& path, Kind kind);

bool set_mtime(const fs::path& path, std::int64_t mtime, int from = AT_FDCWD);

// Makes the path absolute, and resolves its links as far as it exists.
fs::path real_path(const fs::path& path);

// Makes an entry readable by its owner, and a folder writable too.
void make_readable(const fs::path& path, const Version& found);

Result<Done> make_folders(const fs::path& folder);

// Removes a file, a link or a whole folder, if there is one.
Result<Done> remove_entry(const fs::path& path);

// Works like system_failure, but a file that can never be copied, as in /proc, fails for good.
tl::unexpected<Failure> copy_failure(const fs::path& from);

// Copies files, links and folders with their times and modes, except the sources in `skip`. Those
// that cannot be read are added to it.
Result<Done> copy_tree(const fs::path& from, const fs::path& to, std::set<fs::path>& skip);

}  // namespace troupe::layers
