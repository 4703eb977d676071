#include "drivers/workspace/transfer.hpp"

#include <algorithm>
#include <cerrno>
#include <ranges>

#include <sys/stat.h>

#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

// If only one side is a folder, a rename cannot replace the entry, so the path is briefly empty.
bool one_is_folder(const Side& one, const Side& other) {
  return (one.version.kind == Kind::folder) != (other.version.kind == Kind::folder);
}

// A copy keeps a file's holes, so its blocks count and not its length.
std::int64_t bytes_of(const Side& side) {
  constexpr std::int64_t usual_block = 4096;
  struct stat facts{};
  if (side.version.kind == Kind::file && ::stat(side.contents.c_str(), &facts) == 0) {
    return facts.st_blocks * 512;
  }
  return side.version.kind == Kind::folder ? usual_block : 0;
}

}  // namespace

Transfer::Transfer(const LayerFolder& layer, const Findings& findings, const Paths& paths,
                   Direction direction)
    : folder_(findings.request.folder),
      draft_(".troupe-draft-" + leaf_of(findings.request.branch)) {
  const auto owner = stat_entry(folder_);
  for (const auto& path : paths) {
    const auto& change = findings.changes.at(path);
    Side before{change.before, layer.before(change)};
    Side after{change.after, layer.after(change)};
    after.version.uid = owner.uid;
    after.version.gid = owner.gid;
    steps_[path] = direction == Direction::apply ? Step{before, after} : Step{after, before};
  }
}

Transfer::Plan Transfer::plan() const {
  Plan plan;
  for (const auto& [path, step] : std::views::reverse(steps_)) {
    const Place place(folder_ / path);
    const bool removal = step.to.version.kind == Kind::absent;
    // If the parent folder has a step of its own, that step decides whether there is a conflict.
    const bool cut_off =
        !place.reachable() && !steps_.contains(parent_of(path)) && (place.blocked() || !removal);
    if (!cut_off && place.holds(step.to)) {
      continue;
    }
    const bool untouched = !cut_off && place.holds(step.from);
    const auto staying = untouched && step.from.version.kind == Kind::folder
                             ? first_staying(path, plan.moves)
                             : std::nullopt;
    if (untouched && !staying) {
      plan.moves.insert(path);
    } else if (!untouched || !removal) {  // A folder that still has entries just stays.
      plan.conflicts.insert(path);
      if (staying) {
        plan.in_the_way.insert(*staying);
      }
    }
  }
  return plan;
}

// Removals come first. Then each file is written beside the one that it replaces.
Transfer::Space Transfer::space() const {
  Space space;
  std::int64_t removed = 0;
  std::int64_t grown = 0;
  for (const auto& [path, step] : steps_) {
    const auto from = bytes_of(step.from);
    space.for_rollback += from;
    if (step.to.version.kind == Kind::absent) {
      removed += from;
    } else {
      const auto to = bytes_of(step.to);
      space.needed = std::max(space.needed, grown + to);
      grown += to - from;
    }
  }
  space.needed = std::max<std::int64_t>(space.needed - removed, 0);
  return space;
}

std::optional<std::string> Transfer::first_staying(const std::string& folder,
                                                   const Paths& moves) const {
  for (const auto& name : names_in(folder_ / folder).value_or(Paths{})) {
    if (const auto path = child_of(folder, name); !moves.contains(path)) {
      return stat_entry(folder_ / path).kind == Kind::folder
                 ? first_staying(path, moves).value_or(path)
                 : path;
    }
  }
  return std::nullopt;
}

Result<Paths> Transfer::execute() const {
  std::map<std::string, std::string> folders;  // This maps each folder to one of its entries.
  for (const auto& [path, step] : steps_) {
    if (folders.emplace(parent_of(path), path).second && !draft_for(path).remove()) {
      return system_failure("write " + path);
    }
  }
  for (const auto& [path, step] : std::views::reverse(steps_)) {
    if (!clear(path, step)) {
      return system_failure("remove " + path);
    }
  }
  for (const auto& [path, step] : steps_) {
    if (!fill(path, step)) {
      return system_failure("write " + path);
    }
  }
  for (const auto& [folder, path] : folders) {
    if (!Place(folder_ / path).sync_folder()) {
      return system_failure("write " + path);
    }
  }
  return plan().conflicts;
}

Place Transfer::draft_for(const std::string& path) const {
  return Place(folder_ / child_of(parent_of(path), draft_));
}

bool Transfer::clear(const std::string& path, const Step& step) const {
  if (step.to.version.kind != Kind::absent && !one_is_folder(step.from, step.to)) {
    return true;
  }
  const Place place(folder_ / path);
  return !place.holds(step.from) || place.remove() || errno == ENOTEMPTY;
}

bool Transfer::fill(const std::string& path, const Step& step) const {
  const Place place(folder_ / path);
  const auto is_due = [&] {
    return one_is_folder(step.from, step.to) ? place.kind() == Kind::absent
                                             : place.holds(step.from);
  };
  if (step.to.version.kind == Kind::absent || !place.reachable() || !is_due()) {
    return true;
  }
  // The place is checked again, since the user may save their file while a large one is written.
  const auto draft = draft_for(path);
  return draft.create(step.to) && (is_due() ? draft.move_to(place) : draft.remove());
}

}  // namespace troupe::layers
