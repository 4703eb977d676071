#include "drivers/workspace/differences.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "drivers/workspace/diff.hpp"
#include "drivers/workspace/git_queries.hpp"
#include "drivers/workspace/selection.hpp"
#include "drivers/workspace/tree.hpp"
#include "drivers/workspace/view.hpp"

namespace troupe::layers {
namespace {

bool has_contents(const Version& version) {
  return version.kind == Kind::file || version.kind == Kind::link;
}

class Comparison {
 public:
  Comparison(const LayerFolder& layer, const Origin& origin) : layer_(layer), origin_(origin) {}

  Result<Differences> run() && {
    if (!origin_.in_place) {
      ::chmod(view_.c_str(), S_IRWXU);
    }
    return walk("").map([&](Done) {
      auto changes = differences();
      auto ignored = ignored_among(changes);
      return Differences{
          std::move(changes), std::move(ignored), {remarks_.begin(), remarks_.end()}};
    });
  }

 private:
  Result<Done> walk(const std::string& folder) {
    const auto names = names_in(view_ / folder);
    if (!names && origin_.in_place && !folder.empty()) {
      unreadable_.insert(folder);
      remarks_.insert(spelled(folder) + ": cannot be read");
      return Done{};
    }
    if (!names) {
      return system_failure("read " + (view_ / folder).string());
    }
    Result<Done> going = Done{};
    for (auto name = names->begin(); going && name != names->end(); ++name) {
      const auto path = child_of(folder, *name);
      if (is_git_name(*name) || origin_.unseen.contains(path)) {
        continue;
      }
      if (path.size() > max_path) {
        remarks_.insert(fmt::format("Paths longer than {} bytes were left out", max_path));
      } else if (note(path) == Kind::folder) {
        going = walk(path);
      }
    }
    return going;
  }

  Kind note(const std::string& path) {
    const auto file = view_ / path;
    const auto found = look_at(file);
    if (!origin_.in_place) {
      make_readable(file, found);
    }
    // An overlay marks a deletion with a device, and a job's FIFOs and sockets count for nothing.
    shown_[path] = found.kind == Kind::special ? Version{} : found;
    if (found.kind != Kind::folder || is_opaque(file)) {
      replaced_.insert(path);
    }
    return found.kind;
  }

  // Whether a path that the view lacks is gone, rather than showing through from the folder.
  [[nodiscard]] bool is_gone(const std::string& path) const {
    return (origin_.copied || origin_.in_place || covers(replaced_, path) ||
            origin_.legacy.shown.contains(path)) &&
           !covers(origin_.unseen, path) && !covers(unreadable_, path);
  }

  ChangeSet differences() {
    for (const auto& [path, original] : origin_.entries) {
      if (!shown_.contains(path) && is_gone(path)) {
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
          !origin_.legacy.shown.contains(path) && change.before.kind != Kind::folder &&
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
        remarks_.insert("Ignored files may be among the changes: " + answer.error().message);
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
  const LayerRequest& request_ = origin_.request;
  fs::path view_ = origin_.in_place ? request_.folder : layer_.view();
  std::map<std::string, Version> shown_;
  Paths replaced_;  // Nothing of the folder shows through below these.
  Paths unreadable_;
  std::set<std::string> remarks_;
};

}  // namespace

Result<Differences> find_differences(const LayerFolder& layer, const Origin& origin) {
  return Comparison(layer, origin).run();
}

}  // namespace troupe::layers
