#include "drivers/housekeeping/inventory.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fts.h>
#include <sys/stat.h>

#include "drivers/housekeeping/leftovers.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/state/checkout_folder.hpp"
#include "drivers/store/store.hpp"
#include "drivers/workspace/records.hpp"

namespace troupe {
namespace fs = std::filesystem;

namespace {

// This class sums the blocks of trees as `du` does, and leaves out what it has measured before.
class DiskUsageCounter {
 public:
  std::int64_t measure(const fs::path& tree) {
    constexpr std::int64_t block = 512;
    std::string root = tree;
    const std::array<char*, 2> roots{root.data(), nullptr};
    FTS* walk = ::fts_open(roots.data(), FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, nullptr);
    if (walk == nullptr) {
      return 0;
    }
    std::int64_t bytes = 0;
    while (FTSENT* entry = ::fts_read(walk)) {
      const auto what = entry->fts_info;
      if (what == FTS_DP || what == FTS_NS || what == FTS_ERR) {
        continue;
      }
      // Only roots and hard links can be met twice, and remembering every file would take too much
      // memory.
      const auto& facts = *entry->fts_statp;
      const bool may_recur = entry->fts_level == 0 || (what != FTS_D && facts.st_nlink > 1);
      if (seen_.contains(facts.st_ino)) {
        ::fts_set(walk, entry, FTS_SKIP);
        continue;
      }
      if (may_recur) {
        seen_.insert(facts.st_ino);
      }
      bytes += facts.st_blocks * block;
    }
    ::fts_close(walk);
    return bytes;
  }

 private:
  std::set<ino_t> seen_;
};

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  for (const auto& name : names_in(folder).value_or(Names{})) {
    entries.push_back(folder / name);
  }
  return entries;
}

// The store does not know what a run without a folder has made, or which commits were not applied.
bool holds_work(const AttemptFolder& attempt) {
  return !entries_of(attempt.scratch_workspace()).empty() ||
         !entries_of(layers::LayerFolder{attempt.layer()}.kept_git()).empty();
}

SpaceCategory holding_of(CacheKind kind) {
  switch (kind) {
    case CacheKind::copy: return SpaceCategory::copies;
    case CacheKind::spare: return SpaceCategory::spares;
    case CacheKind::setup: return SpaceCategory::setups;
    case CacheKind::mirror: break;
  }
  return SpaceCategory::mirrors;
}

class InventoryTaker {
 public:
  explicit InventoryTaker(fs::path state) : state_(std::move(state)) {}

  Inventory take(std::vector<EndedFamily> families) && {
    const auto attempts = entries_of(AttemptFolder::parent(state_));
    for (const auto& attempt : attempts) {
      add_temporary(AttemptFolder(attempt));
    }
    add_open_runs(attempts, families);
    for (auto& family : families) {
      add_family(std::move(family));
    }
    for (auto& cache : list_caches(state_)) {
      found_.caches
          .emplace_back(
              Measured<Cache>{cache, holding_of(cache.kind), usage_.measure(cache.folder)})
          .add_to(found_.totals);
    }
    for (const auto& exec : entries_of(execs_folder(state_))) {
      Measured<fs::path>{exec, SpaceCategory::execs, usage_.measure(exec)}.add_to(found_.totals);
    }
    for (const char* suffix : {"", "-wal", "-shm"}) {
      found_.totals[SpaceCategory::database].bytes += usage_.measure(database_in(state_) += suffix);
    }
    found_.totals[SpaceCategory::database].count =
        found_.totals[SpaceCategory::database].bytes > 0 ? 1 : 0;
    return std::move(found_);
  }

 private:
  void add_temporary(const AttemptFolder& attempt) {
    const auto folders = temporary_folders(attempt);
    if (folders.empty() || !is_over(attempt)) {
      return;
    }
    for (const auto& folder : folders) {
      found_.temporary
          .emplace_back(
              Measured<fs::path>{folder, SpaceCategory::temporary, usage_.measure(folder)})
          .add_to(found_.totals);
    }
  }

  void add_open_runs(const std::vector<fs::path>& attempts, const std::vector<EndedFamily>& ended) {
    std::set<RunId> ended_runs;
    for (const auto& family : ended) {
      for (const auto& attempt : family.attempts) {
        ended_runs.insert(attempt.run);
      }
    }
    std::set<RunId> open;
    auto& total = found_.totals[SpaceCategory::open_runs];
    for (const auto& attempt : attempts) {
      const std::string name = attempt.filename();
      if (const RunId run{name.substr(0, name.rfind('-'))}; !ended_runs.contains(run)) {
        open.insert(run);
        total.bytes += usage_.measure(attempt) + usage_.measure(CheckoutFolder(state_, run).root);
      }
    }
    total.count = std::ssize(open);
  }

  void add_family(EndedFamily family) {
    bool is_kept = family.has_kept_changes;
    auto bytes = usage_.measure(CheckoutFolder(state_, family.root).root);
    for (const auto& attempt : family.attempts) {
      const AttemptFolder folder(state_, attempt);
      is_kept = is_kept || holds_work(folder);
      bytes += usage_.measure(folder.root());
    }
    found_.families
        .emplace_back(Measured<EndedFamily>{
            std::move(family), is_kept ? SpaceCategory::kept_work : SpaceCategory::ended_runs,
            bytes})
        .add_to(found_.totals);
  }

  fs::path state_;
  DiskUsageCounter usage_;
  Inventory found_;
};

}  // namespace

Inventory take_inventory(const fs::path& state, std::vector<EndedFamily> families) {
  return InventoryTaker(state).take(std::move(families));
}

}  // namespace troupe
