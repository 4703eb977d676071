#include "drivers/workspace/archive.hpp"

#include <algorithm>

#include <sys/stat.h>

#include "drivers/posix/files.hpp"
#include "drivers/posix/room.hpp"
#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/diff.hpp"
#include "drivers/workspace/repository.hpp"
#include "drivers/workspace/tree.hpp"
#include "messages/resources.hpp"

namespace troupe::layers {
namespace {

// Unlike write_whole, these functions do not wait for the disk. find_changes syncs all of a layer's
// contents at once, and starts them anew if it was cut short.
Result<Done> keep_file(const fs::path& file, const std::function<bool(int)>& fill) {
  ::unlink(file.c_str());  // The file may be a hard link to another layer's file.
  const Fd fd(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  return fd && fill(fd.get()) ? Result<Done>() : system_failure("write " + file.string());
}

Result<Done> keep_bytes(const fs::path& file, const std::string& bytes) {
  return keep_file(file, [&](int fd) { return write_all(fd, bytes); });
}

Result<Done> keep_copy(const fs::path& file, const Fd& source) {
  return keep_file(file, [&](int fd) { return copy_contents(source.get(), fd); });
}

Result<Done> keep_link(const fs::path& from, const fs::path& to) {
  return ::link(from.c_str(), to.c_str()) == 0 ? Done{} : keep_copy(to, open_regular_file(from));
}

Result<Done> archive_saved(const LayerFolder& layer, const Origin& origin, const std::string& path,
                           const fs::path& kept) {
  return saved_contents(layer, origin, path).and_then([&](const auto& bytes) {
    return bytes ? keep_bytes(kept, *bytes) : Done{};
  });
}

// A small file never counts as too large, since it fits as soon as a shortage has passed.
bool is_too_large_to_copy(const Fd& source, const LayerFolder& layer) {
  constexpr std::int64_t small = 1 << 20;
  struct stat facts{};
  const std::int64_t bytes = ::fstat(source.get(), &facts) == 0 ? facts.st_blocks * 512 : 0;
  return bytes > small && !disk_room(layer.root).bytes.fits(bytes);
}

// Archives a file's earlier contents. They come from the folder if the user has left the file
// alone.
Result<Done> archive_before(const LayerFolder& layer, const Origin& origin, const std::string& path,
                            const Change& change) {
  if (const auto shown = origin.legacy.shown.find(path); shown != origin.legacy.shown.end()) {
    if (const auto kept = layer.base().before(shown->second);
        stat_entry(kept).kind != Kind::absent) {
      return keep_link(kept, layer.before(change));
    }
  }
  const auto file = origin.request.folder / path;
  if (change.before.kind == Kind::file && !origin.in_place && stat_entry(file) == change.before) {
    if (const Fd source = open_without_links(file)) {
      if (origin.request.target == ChangeTarget::folder && is_too_large_to_copy(source, layer)) {
        return Done{};  // `recover_originals` tries again before the changes are applied.
      }
      auto copied = keep_copy(layer.before(change), source);
      if (!copied || stat_entry(file) == change.before) {
        return copied;
      }
      ::unlink(layer.before(change).c_str());
    }
  }
  if (change.before.kind == Kind::link && !origin.in_place && stat_entry(file) == change.before) {
    return keep_bytes(layer.before(change), link_text(file));
  }
  return archive_saved(layer, origin, path, layer.before(change));
}

// Links the file and does not move it, since the view is compared again after a crash.
Result<Done> archive_after(const LayerFolder& layer, const Origin& origin, const std::string& path,
                           const Change& change) {
  const auto file = origin.job_file(path);
  const auto kept = layer.after(change);
  if (change.after.kind != Kind::file) {
    return change.after.kind == Kind::link ? keep_bytes(kept, link_text(file)) : Done{};
  }
  return keep_link(file, kept);
}

// Leaves out a side that cannot be read, or that a diff would not show.
Result<Done> archive_sides(const LayerFolder& baseline, const LayerFolder& scratch,
                           const Origin& origin, const std::string& path, const Change& change) {
  if (is_too_large_to_show(change)) {
    return Done{};
  }
  const auto file = origin.request.folder / path;
  return archive_saved(baseline, origin, path, scratch.before(change)).and_then([&](Done) {
    if (change.after.kind == Kind::link) {
      return keep_bytes(scratch.after(change), link_text(file));
    }
    const Fd source = change.after.kind == Kind::file ? open_without_links(file) : Fd();
    return source ? keep_copy(scratch.after(change), source) : Done{};
  });
}

bool is_only_touched(const LayerFolder& layer, const Change& change) {
  return change.before.kind == change.after.kind &&
         applied_mode(change.before) == change.after.mode &&
         same_contents(open_regular_file(layer.before(change)),
                       open_regular_file(layer.after(change)));
}

Result<Done> archive_each(const LayerFolder& layer, ChangeSet& changes, const Paths& paths,
                          const auto& archive) {
  for (const auto& path : paths) {
    const auto& change = changes.at(path);
    if (auto kept = archive(path, change); !kept) {
      return kept;
    }
    if (is_only_touched(layer, change)) {
      ::unlink(layer.before(change).c_str());
      ::unlink(layer.after(change).c_str());
      changes.erase(path);
    }
  }
  return Done{};
}

Paths paths_of(const ChangeSet& changes, const auto& is_due) {
  Paths paths;
  for (const auto& [path, change] : changes) {
    if (is_due(path)) {
      paths.insert(path);
    }
  }
  return paths;
}

}  // namespace

Result<Done> archive_changes(const LayerFolder& layer, const Origin& origin, ChangeSet& changes,
                             const std::function<bool(const std::string&)>& is_due) {
  const auto paths = paths_of(changes, is_due);
  return archive_each(layer, changes, paths, [&](const auto& path, const Change& change) {
    return archive_before(layer, origin, path, change).and_then([&](Done) {
      return archive_after(layer, origin, path, change);
    });
  });
}

Result<std::optional<std::string>> saved_contents(const LayerFolder& layer, const Origin& origin,
                                                  const std::string& path) {
  const auto& was = origin.at(path);
  std::optional<std::string> bytes;
  if (was.offset >= 0) {
    const Fd snapshot = open_regular_file(layer.snapshot());
    ::lseek(snapshot.get(), was.offset, SEEK_SET);
    bytes = read_up_to(snapshot.get(), static_cast<std::size_t>(was.version.size));
  } else if (!was.blob.empty()) {
    auto git = git_in(origin.request, *origin.repository_of(path));
    bytes = git.run({"cat-file", "blob", was.blob});
    if (git.error() && git.error()->kind == GitError::Kind::shortage) {
      return git.result(bytes);
    }
  }
  // If the sizes differ, a git filter converts this file, and the blob is not its contents.
  return bytes && std::ssize(*bytes) == was.version.size ? bytes : std::nullopt;
}

Result<Done> archive_for_a_diff(const LayerFolder& baseline, const LayerFolder& scratch,
                                const Origin& origin, ChangeSet& changes) {
  const auto all = paths_of(changes, [](const auto&) { return true; });
  return archive_each(scratch, changes, all, [&](const auto& path, const Change& change) {
    return archive_sides(baseline, scratch, origin, path, change);
  });
}

Result<Done> add_carried_changes(const LayerFolder& layer, const Origin& origin,
                                 ChangeSet& changes) {
  std::size_t next_id = 0;
  for (const auto& [path, change] : changes) {
    next_id = std::max(next_id, change.id + 1);
  }
  for (const auto& [path, theirs] : origin.legacy.carried) {
    const auto [entry, added] = changes.emplace(path, theirs);
    if (!added) {
      continue;
    }
    auto& ours = entry->second;
    ours.id = next_id++;
    for (const auto& [from, to] : {std::pair(layer.base().before(theirs), layer.before(ours)),
                                   std::pair(layer.base().after(theirs), layer.after(ours))}) {
      ::unlink(to.c_str());  // A change that was dropped may have had this id.
      if (auto shared = stat_entry(from).kind == Kind::absent ? Done{} : keep_link(from, to);
          !shared) {
        return shared;
      }
    }
  }
  return Done{};
}

Result<Done> recover_originals(const LayerFolder& layer, const Findings& findings) {
  for (const auto& [path, change] : findings.changes) {
    if (change.before.kind != Kind::file || stat_entry(layer.before(change)).kind != Kind::absent) {
      continue;
    }
    const auto file = findings.request.folder / path;
    const auto now = stat_entry(file);
    const bool back = now.kind == Kind::file && now.size == change.before.size &&
                      now.mtime == change.before.mtime;
    if (const Fd source = back ? open_without_links(file) : Fd()) {
      if (is_too_large_to_copy(source, layer)) {
        return fail(Fault::conflict, "the state's disk has no room for the " +
                                         format_size(now.size) + " of " + path +
                                         ", which `troupe undo` would need");
      }
      if (auto copied = write_copy(layer.before(change), source); !copied) {
        return copied;
      }
    }
  }
  return sync_path(layer.contents());
}

}  // namespace troupe::layers
