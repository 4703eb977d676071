#include "drivers/workspace/findings.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/archive.hpp"
#include "drivers/workspace/commits.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/discards.hpp"
#include "drivers/workspace/git_queries.hpp"
#include "drivers/workspace/selection.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

bool has_contents(const Version& version) {
  return version.kind == Kind::file || version.kind == Kind::link;
}

bool is_opaque(const fs::path& folder) {
  char value = 0;
  return ::lgetxattr(folder.c_str(), "user.overlay.opaque", &value, 1) == 1 && value == 'y';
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
          return archive_changes(layer_, origin_, select_changes(all, ignored_among(all), origin_));
        })
        .map([&](ChangeSet changes) {
          const auto packed = pack_commits(layer_, origin_);
          if (!packed) {
            remark("The job's commits could not be read: " + packed.error().message);
          }
          const auto commits = packed.value_or(Commits{});
          if (commits.left_behind) {
            remark("The job's stash and its further branches do not arrive");
          }
          spare_uncommitted_work(changes, commits.set_aside);
          return Findings{request_, origin_.main, std::move(changes), commits.last, remarks_};
        });
  }

 private:
  void remark(const std::string& sentence) {
    if (remarks_.find(sentence) == std::string::npos) {
      remarks_ += (remarks_.empty() ? "" : " ") + sentence + '.';
    }
  }

  // Deleting an untracked file may well be the task, unless the job shows that it only cleared the
  // way.
  void spare_uncommitted_work(ChangeSet& changes, bool set_aside) {
    auto discards = find_discards(layer_, origin_, changes);
    if (!discards) {
      remark("Uncommitted work may be among what the job overwrote: " + discards.error().message);
      return;
    }
    auto& [spared, deleted] = *discards;
    if (set_aside) {
      spared.merge(deleted);
    }
    for (const auto& path : spared) {
      changes.at(path).withheld = true;
    }
    if (!spared.empty()) {
      remark("The job discarded uncommitted work, such as in " + *spared.begin() +
             "; that is withheld");
    }
    if (!deleted.empty()) {
      remark("The job deleted files that were never committed, such as " + *deleted.begin());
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
      const auto& was = origin_.at(path);
      if (now.kind != was.version.kind || (has_contents(now) && now != was.copy)) {
        changes[path] = {.before = was.version,
                         .after = {.kind = now.kind, .mode = arriving_mode(now), .size = now.size},
                         .id = changes.size()};
      }
    }
    return changes;
  }

  Paths ignored_among(const ChangeSet& changes) {
    std::map<const Repository*, Paths> questions;
    for (const auto& [path, change] : changes) {
      const auto* repository = origin_.repository_of(path);
      if (repository != nullptr && !origin_.at(path).tracked &&
          change.before.kind != Kind::folder && !has_below(changes, path)) {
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

  const LayerFolder& layer_;
  const Origin& origin_;
  const LayerRequest& request_;
  std::map<std::string, Version> shown_;
  Paths replaced_;  // Nothing of the folder shows through below these.
  std::string remarks_;
};

}  // namespace

Result<Findings> find_changes(const LayerFolder& layer, const Origin& origin) {
  return remove_tree(layer.contents())
      .and_then([&](Done) { return make_folder(layer.contents()); })
      .and_then([&](Done) { return Finder(layer, origin).find(); })
      .and_then([&](Findings found) {
        return sync_path(layer.contents()).map([&](Done) { return std::move(found); });
      });
}

}  // namespace troupe::layers
