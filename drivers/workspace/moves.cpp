#include "drivers/workspace/moves.hpp"

#include <algorithm>
#include <unordered_map>

#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

constexpr std::size_t max_compared = 16UL << 20;  // Of a larger file, only the start is compared.
constexpr std::size_t max_indexed_lines = 2'000'000;
constexpr std::size_t max_files_with_a_line = 50;
constexpr std::size_t max_small_group = 100;

// Finds the deleted file that a new one resembles, as git does: at least half of the bytes must be
// in lines that both have.
class SimilarityIndex {
 public:
  void add(const std::string& path, const std::string& bytes) {
    const auto file = sources_.size();
    sources_.push_back({path, bytes.size()});
    exact_.emplace(key_of(path, bytes), file);
    for (const auto& [hash, size] :
         files_with_.size() < max_indexed_lines ? lines_of(bytes) : Lines{}) {
      if (auto& files = files_with_[hash]; files.size() < max_files_with_a_line) {
        files.emplace_back(file, size);
      }
    }
  }

  // Both `take` functions return an empty path if nothing matches. Each file is matched only once.
  std::string take_equal(const std::string& path, const std::string& bytes) {
    const auto found = exact_.extract(key_of(path, bytes));
    return found ? std::exchange(sources_[found.mapped()].path, "") : "";
  }

  std::string take_similar(const std::string& bytes) {
    std::map<std::size_t, std::size_t> shared;
    for (const auto& [hash, size] : lines_of(bytes)) {
      for (const auto& [file, their_size] : files_with_[hash]) {
        shared[file] += sources_[file].path.empty() ? 0 : std::min(size, their_size);
      }
    }
    std::erase_if(shared, [&](const auto& entry) {
      return entry.second * 2 < std::max(bytes.size(), sources_[entry.first].size);
    });
    const auto best =
        std::ranges::max_element(shared, {}, [](const auto& entry) { return entry.second; });
    return best == shared.end() ? "" : std::exchange(sources_[best->first].path, "");
  }

 private:
  // Lines maps the hash of a line to the bytes that all such lines take up.
  using Lines = std::unordered_map<std::size_t, std::size_t>;

  struct Source {
    std::string path;
    std::size_t size;
  };

  // Empty files are alike by chance, so they must have the same name too.
  static std::size_t key_of(const std::string& path, const std::string& bytes) {
    return std::hash<std::string>()(bytes.empty() ? '\0' + leaf_of(path) : bytes);
  }

  static Lines lines_of(const std::string& bytes) {
    Lines lines;
    for (const auto& line : split(bytes, '\n')) {
      lines[std::hash<std::string>()(line)] += line.size() + 1;
    }
    return lines;
  }

  std::vector<Source> sources_;
  std::multimap<std::size_t, std::size_t> exact_;
  std::unordered_map<std::size_t, std::vector<std::pair<std::size_t, std::size_t>>> files_with_;
};

class MoveFinder {
 public:
  MoveFinder(const LayerFolder& layer, const Origin& origin, const Paths& ignored,
             const Paths& nested, ChangeSet& changes)
      : layer_(layer), origin_(origin), ignored_(ignored), nested_(nested), changes_(changes) {
    for (const auto& [path, change] : changes) {
      if (change.before.kind != Kind::absent && change.before.kind != change.after.kind &&
          !ignored.contains(path)) {
        by_inode_[origin.at(path).copy.inode] = path;
        if (has_contents(change.before)) {
          unclaimed_.insert(path);
        }
      }
    }
  }

  void run() {
    for (auto& [path, change] : changes_) {
      const auto shown = origin_.legacy.shown.find(path);
      if (shown != origin_.legacy.shown.end() && has_contents(change.after)) {
        claim(path, shown->second.moved_from);
      }
    }
    follow_inodes();
    if (!unclaimed_.empty()) {
      compare_contents();
    }
  }

 private:
  void claim(const std::string& path, const std::string& source) {
    auto& change = changes_.at(path);
    if (change.moved_from.empty() && source != path && unclaimed_.erase(source) > 0) {
      change.moved_from = source;
    }
  }

  void follow_inodes() {
    // This maps the new path of each moved folder to its old one.
    std::map<std::string, std::string> folders;
    for (const auto& [path, change] : changes_) {
      if (unclaimed_.empty() || change.after.kind == Kind::absent) {
        continue;
      }
      const auto file = origin_.job_file(path);
      const auto same = by_inode_.find(stat_entry(file).inode);
      const auto above = folders.find(parent_of(path));
      std::string source;
      if (same != by_inode_.end() && is_same_inode(file, origin_.at(same->second).copy)) {
        source = same->second;
      } else if (above != folders.end()) {
        source = child_of(above->second, leaf_of(path));
      }
      if (change.after.kind != Kind::folder) {
        claim(path, source);
      } else if (!source.empty()) {
        folders[path] = source;
      }
    }
  }

  // A build may have copied the file too, so ignored paths are tried last.
  void compare_contents() {
    const auto groups = candidates();
    SimilarityIndex deleted;
    for (const auto& path : groups.empty() ? Paths{} : unclaimed_) {
      if (const auto bytes = read_regular_file(layer_.before(changes_.at(path)), max_compared)) {
        deleted.add(path, *bytes);
      }
    }
    for (const auto& [ignored, exactly] :
         {std::pair(false, true), {false, false}, {true, true}, {true, false}}) {
      for (const auto& [top, paths] : groups) {
        for (const auto& path : paths) {
          if (ignored_.contains(path) == ignored) {
            compare(path, exactly, deleted);
          }
        }
      }
    }
  }

  void compare(const std::string& path, bool exactly, SimilarityIndex& deleted) {
    const auto& change = changes_.at(path);
    if (!unclaimed_.empty() && change.moved_from.empty() &&
        (exactly || !has_contents(change.before))) {
      const auto file = origin_.job_file(path);
      const auto bytes = change.after.kind == Kind::link
                             ? link_text(file)
                             : read_regular_file(file, max_compared).value_or("");
      claim(path, exactly ? deleted.take_equal(path, bytes) : deleted.take_similar(bytes));
    }
  }

  // Returns the files that may have been moved, grouped by the outermost new or ignored folder
  // above them. Installed packages and other work trees resemble a project's files by chance. So
  // nested repositories are left out, as are folders with far more new files than were deleted.
  [[nodiscard]] std::map<std::string, Paths> candidates() const {
    std::map<std::string, Paths> groups;
    for (const auto& [path, change] : changes_) {
      if (has_contents(change.after) && change.moved_from.empty() && !covers(nested_, path)) {
        auto top = path;
        while (origin_.at(parent_of(top)).ignored || is_new_folder(parent_of(top))) {
          top = parent_of(top);
        }
        groups[top].insert(path);
      }
    }
    std::erase_if(groups, [&](const auto& group) {
      return group.second.size() > std::max(max_small_group, 2 * unclaimed_.size());
    });
    return groups;
  }

  [[nodiscard]] bool is_new_folder(const std::string& path) const {
    const auto found = changes_.find(path);
    return found != changes_.end() && found->second.after.kind == Kind::folder;
  }

  const LayerFolder& layer_;
  const Origin& origin_;
  const Paths& ignored_;
  const Paths& nested_;
  ChangeSet& changes_;
  // This holds the entries that are gone from their paths.
  std::map<std::uint64_t, std::string> by_inode_;
  Paths unclaimed_;  // These are the deleted files that no move accounts for yet.
};

}  // namespace

void find_moves(const LayerFolder& layer, const Origin& origin, const Paths& ignored,
                const Paths& nested, ChangeSet& changes) {
  MoveFinder(layer, origin, ignored, nested, changes).run();
}

}  // namespace troupe::layers
