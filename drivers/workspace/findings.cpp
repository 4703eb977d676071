#include "drivers/workspace/findings.hpp"

#include <sys/file.h>

#include "drivers/posix/files.hpp"
#include "drivers/workspace/archive.hpp"
#include "drivers/workspace/commits.hpp"
#include "drivers/workspace/contents.hpp"
#include "drivers/workspace/differences.hpp"
#include "drivers/workspace/discards.hpp"
#include "drivers/workspace/selection.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

class Finder {
 public:
  Finder(const LayerFolder& layer, const Origin& origin)
      : layer_(layer), origin_(origin), remarks_(origin.legacy.remark) {}

  Result<Findings> find() && {
    auto changes = find_differences(layer_, origin_).and_then([&](Differences found) {
      for (const auto& sentence : found.remarks) {
        remark(sentence);
      }
      return archive_changes(layer_, origin_,
                             select_changes(std::move(found.changes), found.ignored, origin_));
    });
    if (!changes) {
      return failure_of(changes);
    }
    return find_commits().and_then([&](const Commits& commits) {
      if (commits.left_behind) {
        remark("The job's stash and its further branches do not arrive");
      }
      spare_uncommitted_work(*changes, commits.set_aside);
      return add_carried_changes(layer_, origin_, *changes).map([&](Done) {
        return Findings{origin_.request, origin_.main, std::move(*changes), commits.last, remarks_};
      });
    });
  }

 private:
  void remark(const std::string& sentence) {
    if (remarks_.find(sentence) == std::string::npos) {
      remarks_ += (remarks_.empty() ? "" : " ") + sentence + '.';
    }
  }

  // A job that wrecks its repository does not cost the family its earlier commits.
  Result<Commits> find_commits() {
    auto packed = pack_commits(layer_, origin_);
    if (packed) {
      return packed;
    }
    remark("The job's commits could not be read: " + packed.error().message);
    if (origin_.legacy.commit.empty()) {
      return Commits{};
    }
    ::unlink(layer_.pack().c_str());
    return share_file(layer_.base().pack(), layer_.pack()).map([&](Done) {
      return Commits{.last = origin_.legacy.commit};
    });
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
    std::erase_if(deleted, [&](const std::string& path) {  // The base has answered for these.
      const auto shown = origin_.legacy.shown.find(path);
      return shown != origin_.legacy.shown.end() && shown->second.after.kind == Kind::absent;
    });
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

  const LayerFolder& layer_;
  const Origin& origin_;
  std::string remarks_;
};

Result<Findings> find_changes(const LayerFolder& layer, const Origin& origin) {
  return remove_tree(layer.contents())
      .and_then([&](Done) { return make_folder(layer.contents()); })
      .and_then([&](Done) { return Finder(layer, origin).find(); })
      .and_then([&](Findings found) {
        return sync_path(layer.contents()).map([&](Done) { return std::move(found); });
      });
}

Result<std::optional<Findings>> findings_of(const LayerFolder& layer) {
  auto stored = load<Findings>(layer.findings());
  if (!stored || *stored) {
    return stored;
  }
  const auto origin = load<Origin>(layer.origin());
  if (!origin || !*origin) {
    return origin.map([](const auto&) { return std::optional<Findings>(); });
  }
  return find_changes(layer, **origin).and_then([&](Findings found) {
    return store(layer.findings(), found).map([&](Done) {
      return std::optional(std::move(found));
    });
  });
}

}  // namespace

Result<EndedLayer> open_ended_layer(const LayerFolder& layer) {
  auto lock = open_folder(layer.root);
  if (!lock && look_at(layer.root).kind == Kind::absent) {
    return EndedLayer{};
  }
  if (!lock || ::flock(lock->get(), LOCK_EX) != 0) {
    return system_failure("lock " + layer.root.string());
  }
  return findings_of(layer).map([&](std::optional<Findings> findings) {
    return EndedLayer{std::move(*lock), std::move(findings)};
  });
}

}  // namespace troupe::layers
