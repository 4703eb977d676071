#pragma once

#include <functional>

#include "drivers/posix/fd.hpp"
#include "drivers/workspace/paths.hpp"

// These functions copy and compare files. The holes of a sparse file cost neither time nor space.
namespace troupe::layers {

// Copies into an empty file, as a reflink where the file system has them. On failure, returns false
// and sets errno.
bool copy_contents(int from, int to);

bool same_contents(const Fd& one, const Fd& other);

// The file appears once `fill` has succeeded and its bytes are on the disk.
Result<Done> write_whole(const fs::path& file, const std::function<bool(int)>& fill);

Result<Done> write_copy(const fs::path& file, const Fd& source);

// Makes a hard link if it can, and else a copy. Nobody may write to the file again.
Result<Done> share_file(const fs::path& from, const fs::path& to);

Result<Done> sync_path(const fs::path& path);

}  // namespace troupe::layers
