#pragma once

#include <fcntl.h>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/records.hpp"

// Folders and their entries.
namespace troupe::layers {

// Absent if it cannot be seen. A link at the end of the path is not followed.
Version look_at(const fs::path& path, int from = AT_FDCWD);

Version version_of(const Fd& file);

// Whether the entry is the very one that `earlier` describes. Its inode alone could be a reused
// one.
bool is_same_inode(const fs::path& path, const Version& earlier);

// Whether an overlay shows nothing from below in this folder of its upper layer.
bool is_opaque(const fs::path& folder);

std::string link_text(const fs::path& link, int from = AT_FDCWD);

// For reading. Fails with ELOOP if any part of the path is a link, and never waits on a FIFO.
Fd open_without_links(const fs::path& path, int flags = 0);

bool set_mtime(const fs::path& path, std::int64_t mtime, int from = AT_FDCWD);

// Absolute, and without links as far as it exists.
fs::path real_path(const fs::path& path);

// For its owner, who can also write a folder afterwards.
void make_readable(const fs::path& path, const Version& found);

Result<Done> make_folders(const fs::path& folder);

// Removes a file, a link or a whole folder, if there is one.
Result<Done> remove_entry(const fs::path& path);

// As system_failure, but a file that can never be copied, as in /proc, is not worth waiting for.
tl::unexpected<Failure> copy_failure(const fs::path& from);

// Copies files, links and folders with their times and modes, except the sources in `skip`. Those
// that cannot be read are added to it.
Result<Done> copy_tree(const fs::path& from, const fs::path& to, std::set<fs::path>& skip);

}  // namespace troupe::layers
