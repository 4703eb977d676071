#include "drivers/workspace/findings.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/commits.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/git.hpp"
#include "drivers/workspace/selection.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

bool has_contents(const Version& version) {
  return version.kind == Kind::file || version.kind == Kind::link;
}

// Its owner can read whatever arrives, and nothing arrives setuid or setgid.
std::uint32_t arriving_mode(const Version& version) {
  return (version.mode & ACCESSPERMS) | (version.kind == Kind::folder ? S_IRWXU : S_IRUSR);
}

bool is_opaque(const fs::path& folder) {
  char value = 0;
  return ::lgetxattr(folder.c_str(), "user.overlay.opaque", &value, 1) == 1 && value == 'y';
}

Result<Done> write_bytes(const fs::path& file, const std::string& bytes) {
  return write_whole(file, [&](int fd) { return write_all(fd, bytes); });
}

Result<Done> write_copy(const fs::path& file, const Fd& source) {
  return write_whole(file, [&](int fd) { return copy_contents(source.get(), fd); });
}

class Finder {
 public:
  Finder(const LayerFolder& layer, const Origin& origin)
      : layer_(layer), origin_(origin), request_(origin.request) {}

  Result<Findings> find() && {
    ::chmod(layer_.view().c_str(), S_IRWXU);
    return walk("")
        .and_then([&](Done) {
          const auto all = differences();
          findings_.changes = select_changes(all, ignored_among(all), origin_);
          return keep_contents();
        })
        .map([&](Done) {
          const auto commit = pack_commits(layer_, origin_);
          findings_.commit = commit.value_or("");
          if (!commit) {
            remark("The job's commits could not be read: " + commit.error().message);
          }
          return std::move(findings_);
        });
  }

 private:
  void remark(const std::string& sentence) {
    if (findings_.remark.find(sentence) == std::string::npos) {
      findings_.remark += (findings_.remark.empty() ? "" : " ") + sentence + '.';
    }
  }

  Result<Done> walk(const std::string& folder) {
    const auto names = names_in(layer_.view() / folder);
    if (!names) {
      return system_failure("read " + (layer_.view() / folder).string());
    }
    Result<Done> going = Done{};
    for (auto name = names->begin(); going && name != names->end(); ++name) {
      const auto path = child_of(folder, *name);
      if (is_git_name(*name) || origin_.unseen.contains(path)) {
        continue;
      }
      if (path.size() > max_path) {
        remark(fmt::format("Paths longer than {} bytes were left out", max_path));
      } else if (note(path) == Kind::folder) {
        going = walk(path);
      }
    }
    return going;
  }

  Kind note(const std::string& path) {
    const auto file = layer_.view() / path;
    const auto found = look_at(file);
    if (found.kind != Kind::link && (~found.mode & arriving_mode(found)) != 0) {
      ::chmod(file.c_str(), arriving_mode(found));
    }
    // An overlay marks a deletion with a device, and a job's FIFOs and sockets count for nothing.
    shown_[path] = found.kind == Kind::special ? Version{} : found;
    if (found.kind != Kind::folder || is_opaque(file)) {
      replaced_.insert(path);
    }
    return found.kind;
  }

  // Includes files that were only touched.
  ChangeSet differences() {
    for (const auto& [path, original] : origin_.entries) {
      if (!shown_.contains(path) && (origin_.copied || covers(replaced_, path)) &&
          !covers(origin_.unseen, path)) {
        shown_[path] = {};
      }
    }
    ChangeSet changes;
    for (const auto& [path, now] : shown_) {
      const auto& was = original(path);
      if (now.kind != was.version.kind || (has_contents(now) && now != was.copy)) {
        changes[path] = {.before = was.version,
                         .after = {.kind = now.kind, .mode = arriving_mode(now), .size = now.size},
                         .id = changes.size()};
      }
    }
    return changes;
  }

  [[nodiscard]] const Original& original(const std::string& path) const {
    static const Original none;
    const auto found = origin_.entries.find(path);
    return found == origin_.entries.end() ? none : found->second;
  }

  // The innermost. Null if there is none, or no git to ask.
  [[nodiscard]] const Repository* repository_of(const std::string& path) const {
    const Repository* found = nullptr;
    for (const auto& repository : origin_.repositories) {
      if (request_.git && path_from(repository.top, request_.folder / path)) {
        found = &repository;
      }
    }
    return found;
  }

  Paths ignored_among(const ChangeSet& changes) {
    std::map<const Repository*, Paths> questions;
    for (const auto& [path, change] : changes) {
      const auto* repository = repository_of(path);
      if (repository != nullptr && !original(path).tracked && change.before.kind != Kind::folder &&
          !has_below(changes, path)) {
        questions[repository].insert(*path_from(repository->top, request_.folder / path) +
                                     (change.after.kind == Kind::folder ? "/" : ""));
      }
    }
    Paths ignored;
    for (const auto& [repository, paths] : questions) {
      const auto answer = layers::ignored_among(
          *request_.git, {layer_.rules(repository->top), repository->git_dir}, paths);
      if (!answer) {
        remark("Ignored files may be among the changes: " + answer.error().message);
      }
      for (const auto& path : answer.value_or(Paths{})) {
        const auto name = path.ends_with('/') ? parent_of(path) : path;
        ignored.insert(*path_from(request_.folder, repository->top / name));
      }
    }
    return ignored;
  }

  Result<Done> keep_contents() {
    auto& changes = findings_.changes;
    for (auto entry = changes.begin(); entry != changes.end();) {
      const auto& [path, change] = *entry;
      auto kept = keep_before(path, change).and_then([&](Done) {
        return keep_after(layer_.view() / entry->first, entry->second);
      });
      if (!kept) {
        return kept;
      }
      if (is_only_touched(change)) {
        ::unlink(layer_.before(change).c_str());
        ::unlink(layer_.after(change).c_str());
        entry = changes.erase(entry);
      } else {
        ++entry;
      }
    }
    return Done{};
  }

  [[nodiscard]] bool is_only_touched(const Change& change) const {
    return change.before.kind == change.after.kind &&
           arriving_mode(change.before) == change.after.mode &&
           same_contents(open_regular_file(layer_.before(change)),
                         open_regular_file(layer_.after(change)));
  }

  // From the folder if the user has left the file alone, and otherwise from its second source.
  Result<Done> keep_before(const std::string& path, const Change& change) const {
    const auto file = request_.folder / path;
    if (change.before.kind == Kind::file && look_at(file) == change.before) {
      if (const Fd source = open_without_links(file)) {
        auto copied = write_copy(layer_.before(change), source);
        if (!copied || look_at(file) == change.before) {
          return copied;
        }
        ::unlink(layer_.before(change).c_str());
      }
    }
    const auto bytes = second_source(path);
    return bytes && std::ssize(*bytes) == change.before.size
               ? write_bytes(layer_.before(change), *bytes)
               : Done{};
  }

  [[nodiscard]] std::optional<std::string> second_source(const std::string& path) const {
    const auto& was = original(path);
    if (was.offset >= 0) {
      const Fd snapshot = open_regular_file(layer_.snapshot());
      ::lseek(snapshot.get(), was.offset, SEEK_SET);
      return read_up_to(snapshot.get(), static_cast<std::size_t>(was.version.size));
    }
    if (was.blob.empty()) {
      return std::nullopt;
    }
    return output_of(
               git_command(*request_.git, *repository_of(path), {"cat-file", "blob", was.blob}))
        .value_or("");
  }

  // The view stays whole, since a crash means looking at it again.
  Result<Done> keep_after(const fs::path& file, const Change& change) const {
    const auto kept = layer_.after(change);
    if (change.after.kind != Kind::file) {
      return change.after.kind == Kind::link ? write_bytes(kept, link_text(file)) : Done{};
    }
    return ::link(file.c_str(), kept.c_str()) == 0 ? sync_path(kept)
                                                   : write_copy(kept, open_regular_file(file));
  }

  const LayerFolder& layer_;
  const Origin& origin_;
  const LayerRequest& request_;
  std::map<std::string, Version> shown_;
  Paths replaced_;  // Nothing of the folder shows through below these.
  Findings findings_{.request = request_, .repository = origin_.main};
};

}  // namespace

Result<Findings> find_changes(const LayerFolder& layer, const Origin& origin) {
  return discard_tree(layer.contents())
      .and_then([&](Done) { return make_folder(layer.contents()); })
      .and_then([&](Done) { return Finder(layer, origin).find(); })
      .and_then([&](Findings found) {
        return sync_path(layer.contents()).map([&](Done) { return std::move(found); });
      });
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
