#include "drivers/workspace/differences.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <sys/stat.h>

#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/diff.hpp"
#include "drivers/workspace/setup_layer.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

class Comparison {
 public:
  Comparison(const Origin& origin, const Paths& adopted) : origin_(origin), adopted_(adopted) {}

  Result<Differences> run() && {
    if (!origin_.in_place) {
      ::chmod(origin_.job_file("").c_str(), S_IRWXU);
    }
    while (!due_.empty()) {
      if (const auto read = compare(due_.extract(due_.begin()).value()); !read) {
        return failure_of(read);
      }
    }
    std::ranges::sort(present_);
    for (const auto& [path, was] : origin_.entries) {
      if (!std::ranges::binary_search(present_, &was) && was.version.kind != Kind::absent &&
          is_gone(path)) {
        add(path, was.version, {});
      }
    }
    for (const auto& path : std::views::reverse(from_setup_)) {
      if (!has_below(found_.changes, path)) {
        found_.changes.erase(path);
      }
    }
    return std::move(found_);
  }

 private:
  Result<Done> compare(const std::string& folder) {
    const auto place = origin_.job_file(folder);
    const auto names = names_in(place);
    if (!names && origin_.in_place && !folder.empty()) {
      unreadable_.insert(folder);
      found_.remarks.insert(quoted_path(folder) + ": cannot be read");
      return Done{};
    }
    const auto fd = open_folder(place);
    if (!names || !fd) {
      return system_failure("read " + place.string());
    }
    for (const auto& name : *names) {
      auto path = child_of(folder, name);
      if (origin_.unseen.contains(path)) {
        continue;
      }
      if (is_git_name(name)) {
        found_.nested.insert(folder);
      } else if (path.size() > max_path) {
        found_.remarks.insert(fmt::format("Paths longer than {} bytes were left out", max_path));
      } else if (note(path, stat_entry(name, fd->get())) == Kind::folder) {
        due_.insert(std::move(path));
      }
    }
    return Done{};
  }

  // Special files count as absent: an overlay marks a deletion with a device, and a job's FIFOs and
  // sockets are never changes.
  Kind note(const std::string& path, const Version& found) {
    const auto& was = origin_.at(path);
    present_.push_back(&was);
    if (found == was.copy && found.kind != Kind::folder && !adopted_.contains(path)) {
      return found.kind;
    }
    const auto file = origin_.job_file(path);
    if (!origin_.in_place) {
      make_readable(file, stat_entry(file));
    }
    if (!origin_.copied && (found.kind != Kind::folder || is_opaque(file))) {
      replaced_.insert(path);
    }
    const auto now = found.kind == Kind::special ? Version{} : found;
    const auto before =
        covers(origin_.mounted, path) ? stat_entry(origin_.request.folder / path) : was.version;
    if (now.kind != before.kind || has_contents(now)) {
      add(path, before, now);
    }
    if (before.kind == Kind::absent && !adopted_.contains(path) &&
        is_setup_entry(origin_, path, now)) {
      from_setup_.insert(path);
    }
    return now.kind;
  }

  // In storage format 1 the view is an overlay's upper layer, so a missing path may merely be
  // unchanged.
  [[nodiscard]] bool is_gone(const std::string& path) const {
    return (origin_.copied || origin_.in_place || covers(replaced_, path) ||
            origin_.legacy.shown.contains(path)) &&
           !covers(origin_.unseen, path) && !covers(unreadable_, path);
  }

  void add(const std::string& path, const Version& before, const Version& now) {
    const auto id = found_.changes.size();
    found_.changes[path] = {
        .before = before,
        .after = {.kind = now.kind, .mode = applied_mode(now), .size = now.size},
        .id = id};
  }

  const Origin& origin_;
  const Paths& adopted_;
  // A queue replaces recursion, so that a deep tree holds no more descriptors than a flat one.
  Paths due_{""};
  Paths from_setup_;  // These entries are changes only for the sake of others below them.
  std::vector<const Original*> present_;
  Paths replaced_;  // Below these paths, the overlay hides the folder's own entries.
  Paths unreadable_;
  Differences found_;
};

}  // namespace

Result<Differences> find_differences(const Origin& origin, const Paths& adopted) {
  return Comparison(origin, adopted).run();
}

}  // namespace troupe::layers
