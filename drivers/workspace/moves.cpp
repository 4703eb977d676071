#include "drivers/workspace/moves.hpp"

#include <tuple>

#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

constexpr std::int64_t max_compared = 64L << 20;

class MoveFinder {
 public:
  MoveFinder(const LayerFolder& layer, const Origin& origin, const Paths& ignored,
             ChangeSet& changes)
      : layer_(layer), origin_(origin), ignored_(ignored), changes_(changes) {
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
        claim(change, shown->second.moved_from);
      }
    }
    follow_inodes();
    compare_contents();
  }

 private:
  using Key = std::tuple<std::int64_t, std::size_t, std::string>;

  void claim(Change& change, const std::string& source) {
    if (change.moved_from.empty() && unclaimed_.erase(source) > 0) {
      change.moved_from = source;
    }
  }

  void follow_inodes() {
    std::map<std::string, std::string> folders;  // Their old paths, by their new ones.
    for (auto& [path, change] : changes_) {
      if (unclaimed_.empty() || change.after.kind == Kind::absent) {
        continue;
      }
      const auto file = origin_.job_file(path);
      const auto same = by_inode_.find(look_at(file).inode);
      const auto above = folders.find(parent_of(path));
      std::string source;
      if (same != by_inode_.end() && is_same_inode(file, origin_.at(same->second).copy)) {
        source = same->second;
      } else if (above != folders.end()) {
        source = child_of(above->second, leaf_of(path));
      }
      if (change.after.kind != Kind::folder) {
        claim(change, source);
      } else if (!source.empty()) {
        folders[path] = source;
      }
    }
  }

  // Empty files are alike by chance, so they must have the same name too.
  static Key key_of(const std::string& path, const Version& version, const std::string& bytes) {
    return {version.size, std::hash<std::string>()(bytes), bytes.empty() ? leaf_of(path) : ""};
  }

  void compare_contents() {
    std::set<std::int64_t> sizes;
    for (const auto& [path, change] : changes_) {
      if (is_unexplained(change)) {
        sizes.insert(change.after.size);
      }
    }
    std::multimap<Key, std::string> sources;
    std::set<std::int64_t> source_sizes;
    for (const auto& path : unclaimed_) {
      const auto& change = changes_.at(path);
      const auto bytes = sizes.contains(change.before.size)
                             ? read_regular_file(layer_.before(change), max_compared)
                             : std::nullopt;
      if (bytes) {
        sources.emplace(key_of(path, change.before, *bytes), path);
        source_sizes.insert(change.before.size);
      }
    }
    // A build may have copied the file too, so an ignored place is the last resort.
    for (const bool among_ignored : {false, true}) {
      for (auto& [path, change] : changes_) {
        if (is_unexplained(change) && ignored_.contains(path) == among_ignored &&
            source_sizes.contains(change.after.size)) {
          const auto file = origin_.job_file(path);
          const auto bytes = change.after.kind == Kind::link
                                 ? link_text(file)
                                 : read_regular_file(file, max_compared).value_or("");
          if (const auto source = sources.extract(key_of(path, change.after, bytes))) {
            claim(change, source.mapped());
          }
        }
      }
    }
  }

  static bool is_unexplained(const Change& change) {
    return has_contents(change.after) && change.moved_from.empty() &&
           change.after.size <= max_compared;
  }

  const LayerFolder& layer_;
  const Origin& origin_;
  const Paths& ignored_;
  ChangeSet& changes_;
  std::map<std::uint64_t, std::string> by_inode_;  // What is gone from its place.
  Paths unclaimed_;                                // The files among that.
};

}  // namespace

void find_moves(const LayerFolder& layer, const Origin& origin, const Paths& ignored,
                ChangeSet& changes) {
  MoveFinder(layer, origin, ignored, changes).run();
}

}  // namespace troupe::layers
