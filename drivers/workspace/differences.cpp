#include "drivers/workspace/differences.hpp"

#include <algorithm>
#include <cerrno>
#include <ranges>

#include <fmt/format.h>
#include <sys/stat.h>

#include "drivers/workspace/change_policy.hpp"
#include "drivers/workspace/diff.hpp"
#include "drivers/workspace/setup_layer.hpp"
#include "drivers/workspace/side_by_side.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

// A glance gives up past this many changes or names in a folder, or this many bytes of paths.
constexpr std::size_t max_glanced_entries = 200'000;
constexpr std::size_t max_glanced_path_bytes = 32UL << 20;

// Asking git takes time, so it is asked only about the folders of this many new levels.
constexpr int asked_levels = 3;

struct Listing {
  std::string folder;
  std::vector<std::pair<std::string, Version>> entries;
  std::optional<int> error;
};

class Comparison {
 public:
  Comparison(const Origin& origin, const Paths& adopted, const Glance* glance = nullptr)
      : origin_(origin), adopted_(adopted), glance_(glance) {}

  Result<Differences> run() && {
    if (may_write_) {
      ::chmod(origin_.job_file("").c_str(), S_IRWXU);
    }
    auto outcome = compare_due();
    while (outcome && !postponed_.empty()) {
      outcome = enter_postponed().and_then([&](Done) { return compare_due(); });
    }
    if (!outcome) {
      return failure_of(outcome);
    }
    for (const auto& path : std::views::reverse(from_setup_)) {
      if (!has_below(found_.changes, path)) {
        found_.changes.erase(path);
      }
    }
    return std::move(found_);
  }

 private:
  Result<Done> compare_due() {
    while (!due_.empty()) {
      for (const auto& listing : list_next_folders()) {
        if (auto read = compare(listing); !read) {
          return read;
        }
      }
    }
    std::ranges::sort(present_);
    for (const auto& [path, was] : origin_.entries) {
      if (!std::ranges::binary_search(present_, &was) && was.version.kind != Kind::absent &&
          is_gone(path)) {
        add(path, was.version, {});
      }
    }
    return Done{};
  }

  Result<Done> enter_postponed() {
    ++levels_;
    return glance_->ignored_among(found_.changes, postponed_).map([&](const Paths& ignored) {
      for (const auto& folder : std::exchange(postponed_, {})) {
        (ignored.contains(folder) ? unread_ : due_).insert(folder);
      }
      return Done{};
    });
  }

  [[nodiscard]] bool may_be_ignored(const std::string& folder) const {
    const auto& was = origin_.at(folder);
    return glance_ != nullptr && levels_ < asked_levels &&
           !has_below(origin_.legacy.shown, folder) &&
           (was.version.kind == Kind::absent || (was.ignored && was.version.kind == Kind::folder));
  }

  [[nodiscard]] bool is_past_bounds() const {
    return glance_ != nullptr &&
           (found_.changes.size() > max_glanced_entries || path_bytes_ > max_glanced_path_bytes ||
            std::chrono::steady_clock::now() > glance_->deadline);
  }

  // Looking at each file is most of the work, so that is done on several cores. A glance takes one
  // folder at a time, to stay within its bounds.
  std::vector<Listing> list_next_folders() {
    constexpr std::size_t batch = 256;
    constexpr std::size_t folders_per_thread = 16;
    std::vector<Listing> listings;
    while (!due_.empty() && listings.size() < (glance_ == nullptr ? batch : 1)) {
      listings.push_back({std::move(due_.extract(due_.begin()).value())});
    }
    const auto threads = std::min<std::size_t>(listings.size() / folders_per_thread,
                                               std::thread::hardware_concurrency());
    side_by_side(listings.size(), threads, [&](std::size_t index) { fill(listings[index]); });
    return listings;
  }

  void fill(Listing& listing) const {
    const auto fd = glance_ == nullptr
                        ? open_folder(origin_.job_file(listing.folder)).value_or(Fd())
                        : open_job_entry(origin_, listing.folder, Kind::folder);
    const auto limit = glance_ == nullptr ? SIZE_MAX : max_glanced_entries;
    auto names = fd ? names_in(fd, limit) : std::nullopt;
    listing.error = names ? std::nullopt : std::optional(errno);
    while (names && !names->empty()) {
      auto name = std::move(names->extract(names->begin()).value());
      const auto found = stat_entry(name, fd.get());
      listing.entries.emplace_back(std::move(name), found);
    }
  }

  Result<Done> compare(const Listing& listing) {
    const auto& folder = listing.folder;
    if (listing.error == EFBIG) {
      return too_much_for_a_glance();
    }
    if (listing.error && !may_write_ && !folder.empty()) {
      unread_.insert(folder);
      found_.remarks.insert(quoted_path(folder) + ": cannot be read");
      return Done{};
    }
    if (listing.error) {
      errno = *listing.error;
      return system_failure("read " + origin_.job_file(folder).string());
    }
    for (const auto& [name, found] : listing.entries) {
      auto path = child_of(folder, name);
      if (origin_.unseen.contains(path)) {
        continue;
      }
      if (is_git_name(name)) {
        found_.nested.insert(folder);
      } else if (path.size() > max_path) {
        found_.remarks.insert(fmt::format("Paths longer than {} bytes were left out", max_path));
      } else if (note(path, found) == Kind::folder) {
        (may_be_ignored(path) ? postponed_ : due_).insert(path);
      }
      if (is_past_bounds()) {
        return too_much_for_a_glance();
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
    if (may_write_) {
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
           !covers(origin_.unseen, path) && !covers(unread_, path) && !covers(postponed_, path);
  }

  void add(const std::string& path, const Version& before, const Version& now) {
    path_bytes_ += path.size();
    const auto id = found_.changes.size();
    found_.changes[path] = {
        .before = before,
        .after = {.kind = now.kind, .mode = applied_mode(now), .size = now.size},
        .id = id};
  }

  const Origin& origin_;
  const Paths& adopted_;
  const Glance* glance_;  // This is null unless the job is at work.
  bool may_write_ = !origin_.in_place && glance_ == nullptr;
  // A queue replaces recursion, so that a deep tree holds no more descriptors than a flat one.
  Paths due_{""};
  Paths from_setup_;  // These entries are changes only for the sake of others below them.
  std::vector<const Original*> present_;
  Paths replaced_;  // Below these paths, the overlay hides the folder's own entries.
  Paths unread_;
  Paths postponed_;  // These folders are entered once git has said that they are not ignored.
  int levels_ = 0;
  std::size_t path_bytes_ = 0;
  Differences found_;
};

}  // namespace

Result<Differences> find_differences(const Origin& origin, const Paths& adopted) {
  return Comparison(origin, adopted).run();
}

Result<Differences> glance_at_differences(const Origin& origin, const Glance& glance) {
  const Paths adopted;
  return Comparison(origin, adopted, &glance).run();
}

tl::unexpected<Failure> too_much_for_a_glance() {
  return fail(
      Fault::unavailable,
      "the run has changed too much to show while it is at work; ask again once it has ended");
}

}  // namespace troupe::layers
