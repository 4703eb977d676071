#include "drivers/workspace/archive.hpp"

#include "drivers/posix/files.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/diff.hpp"
#include "drivers/workspace/git.hpp"
#include "drivers/workspace/selection.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

Result<Done> write_bytes(const fs::path& file, const std::string& bytes) {
  return write_whole(file, [&](int fd) { return write_all(fd, bytes); });
}

std::optional<std::string> second_source(const LayerFolder& layer, const Origin& origin,
                                         const std::string& path) {
  const auto& was = origin.at(path);
  std::optional<std::string> bytes;
  if (was.offset >= 0) {
    const Fd snapshot = open_regular_file(layer.snapshot());
    ::lseek(snapshot.get(), was.offset, SEEK_SET);
    bytes = read_up_to(snapshot.get(), static_cast<std::size_t>(was.version.size));
  } else if (!was.blob.empty()) {
    const auto& repository = *origin.repository_of(path);
    bytes = output_of(git_command(*origin.request.git, repository, {"cat-file", "blob", was.blob}))
                .value_or("");
  }
  // A blob of another size is one that a filter stands between.
  return bytes && std::ssize(*bytes) == was.version.size ? bytes : std::nullopt;
}

// From the folder if the user has left the file alone.
Result<Done> archive_before(const LayerFolder& layer, const Origin& origin, const std::string& path,
                            const Change& change) {
  if (const auto shown = origin.legacy.shown.find(path); shown != origin.legacy.shown.end()) {
    if (const auto kept = layer.base().before(shown->second); look_at(kept).kind != Kind::absent) {
      return share_file(kept, layer.before(change));
    }
  }
  const auto file = origin.request.folder / path;
  if (change.before.kind == Kind::file && look_at(file) == change.before) {
    if (const Fd source = open_without_links(file)) {
      auto copied = write_copy(layer.before(change), source);
      if (!copied || look_at(file) == change.before) {
        return copied;
      }
      ::unlink(layer.before(change).c_str());
    }
  }
  const auto bytes = second_source(layer, origin, path);
  return bytes ? write_bytes(layer.before(change), *bytes) : Done{};
}

// The view stays whole, since a crash means looking at it again.
Result<Done> archive_after(const LayerFolder& layer, const std::string& path,
                           const Change& change) {
  const auto file = layer.view() / path;
  const auto kept = layer.after(change);
  if (change.after.kind != Kind::file) {
    return change.after.kind == Kind::link ? write_bytes(kept, link_text(file)) : Done{};
  }
  return share_file(file, kept);
}

// Leaves out a side that cannot be had, or that a diff would not show.
Result<Done> archive_sides(const LayerFolder& baseline, const LayerFolder& scratch,
                           const Origin& origin, const std::string& path, const Change& change) {
  if (std::max(change.before.size, change.after.size) > max_shown) {
    return Done{};
  }
  const auto file = origin.request.folder / path;
  const auto bytes = second_source(baseline, origin, path);
  return (bytes ? write_bytes(scratch.before(change), *bytes) : Done{}).and_then([&](Done) {
    if (change.after.kind == Kind::link) {
      return write_bytes(scratch.after(change), link_text(file));
    }
    const Fd source = change.after.kind == Kind::file ? open_without_links(file) : Fd();
    return source ? write_copy(scratch.after(change), source) : Done{};
  });
}

bool is_only_touched(const LayerFolder& layer, const Change& change) {
  return change.before.kind == change.after.kind &&
         arriving_mode(change.before) == change.after.mode &&
         same_contents(open_regular_file(layer.before(change)),
                       open_regular_file(layer.after(change)));
}

Result<ChangeSet> archive_each(const LayerFolder& layer, ChangeSet changes, const auto& archive) {
  for (auto entry = changes.begin(); entry != changes.end();) {
    const auto& path = entry->first;
    const auto& change = entry->second;
    const auto kept = archive(path, change);
    if (!kept) {
      return failure_of(kept);
    }
    if (is_only_touched(layer, change)) {
      ::unlink(layer.before(change).c_str());
      ::unlink(layer.after(change).c_str());
      entry = changes.erase(entry);
    } else {
      ++entry;
    }
  }
  return changes;
}

}  // namespace

Result<ChangeSet> archive_changes(const LayerFolder& layer, const Origin& origin,
                                  ChangeSet changes) {
  return archive_each(layer, std::move(changes), [&](const auto& path, const Change& change) {
    return archive_before(layer, origin, path, change).and_then([&](Done) {
      return archive_after(layer, path, change);
    });
  });
}

Result<ChangeSet> archive_in_place(const LayerFolder& baseline, const LayerFolder& scratch,
                                   const Origin& origin, ChangeSet changes) {
  return archive_each(scratch, std::move(changes), [&](const auto& path, const Change& change) {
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
      if (auto shared = look_at(from).kind == Kind::absent ? Done{} : share_file(from, to);
          !shared) {
        return shared;
      }
    }
  }
  return Done{};
}

Result<Done> recover_originals(const LayerFolder& layer, const Findings& findings) {
  for (const auto& [path, change] : findings.changes) {
    if (change.before.kind != Kind::file || look_at(layer.before(change)).kind != Kind::absent) {
      continue;
    }
    const auto file = findings.request.folder / path;
    const auto now = look_at(file);
    const bool back = now.kind == Kind::file && now.size == change.before.size &&
                      now.mtime == change.before.mtime;
    if (const Fd source = back ? open_without_links(file) : Fd()) {
      if (auto copied = write_copy(layer.before(change), source); !copied) {
        return copied;
      }
    }
  }
  return sync_path(layer.contents());
}

}  // namespace troupe::layers
