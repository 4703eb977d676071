#include "drivers/workspace/live_changes.hpp"

#include <algorithm>

#include "drivers/workspace/archive.hpp"
#include "drivers/workspace/concealing.hpp"
#include "drivers/workspace/diff.hpp"
#include "drivers/workspace/differences.hpp"
#include "drivers/workspace/findings.hpp"
#include "drivers/workspace/ignored_changes.hpp"
#include "drivers/workspace/scratch_folder.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

constexpr auto max_glance_time = std::chrono::seconds(10);

// The job's ignore files are copied for git, so they must not fill the disk.
constexpr std::int64_t max_ignore_file_bytes = 16L << 20;

bool has_too_many_rules(const ChangeSet& changes) {
  constexpr std::int64_t block = 4096;  // Each folder above the file takes one too.
  std::int64_t bytes = 0;
  for (const auto& [path, change] : changes) {
    if (leaf_of(path) == ".gitignore") {
      bytes += std::min(change.after.size, max_ignore_file_bytes) +
               block * (1 + std::ranges::count(path, '/'));
    }
  }
  return bytes > max_ignore_file_bytes;
}

// A file that has grown too large meanwhile is not cut, since the cut could leave half a secret.
std::optional<std::string> all_of_file(const Fd& file) {
  auto bytes = read_up_to(file.get(), max_shown + 1);
  return file && errno == 0 && std::ssize(bytes) <= max_shown ? std::optional(std::move(bytes))
                                                              : std::nullopt;
}

bool may_be_only_touched(const Change& change) {
  return has_contents(change.after) && change.before.kind == change.after.kind &&
         change.before.size == change.after.size &&
         applied_mode(change.before) == change.after.mode;
}

}  // namespace

LiveChanges::LiveChanges(Origin origin)
    : origin_(std::move(origin)),
      layer_{origin_.request.layer},
      deadline_(std::chrono::steady_clock::now() + max_glance_time),
      findings_{.request = origin_.request, .hidden = origin_.hidden, .marks_secrets = true} {}

Result<LiveChanges> LiveChanges::find(Origin origin) {
  LiveChanges live(std::move(origin));
  return with_scratch_folder(
             [&](const fs::path& scratch) { return live.unignored_changes(scratch / "rules"); })
      .and_then([&](ChangeSet changes) { return live.select(std::move(changes)); })
      .map([&](Done) { return std::move(live); });
}

Result<ChangeSet> LiveChanges::unignored_changes(const fs::path& scratch) const {
  const auto ignored_folders = [&](const ChangeSet& changes, const Paths& folders) {
    ChangeSet asked;
    std::ranges::copy_if(changes, std::inserter(asked, asked.end()),
                         [](const auto& entry) { return leaf_of(entry.first) == ".gitignore"; });
    for (const auto& folder : folders) {
      asked[folder].after.kind = Kind::folder;
    }
    return ignored(asked, scratch);
  };
  return glance_at_differences(origin_, {deadline_, ignored_folders})
      .and_then([&](Differences found) {
        return ignored(found.changes, scratch).map([&](const Paths& paths) {
          std::erase_if(found.changes,
                        [&](const auto& entry) { return paths.contains(entry.first); });
          return std::move(found.changes);
        });
      });
}

Result<Paths> LiveChanges::ignored(const ChangeSet& changes, const fs::path& scratch) const {
  if (has_too_many_rules(changes)) {
    return too_much_for_a_glance();
  }
  auto paths = ignored_changes(origin_, changes, scratch, deadline_);
  return is_late() ? too_much_for_a_glance() : std::move(paths);
}

Result<Done> LiveChanges::select(ChangeSet changes) {
  const auto policy = policy_for(origin_.request, origin_.guarded, origin_.hidden);
  Paths touched;
  for (auto& entry : changes) {
    auto& [path, change] = entry;
    const bool compares = may_be_only_touched(change);
    const auto now = compares || !policy.secrets.empty() ? after(entry) : std::nullopt;
    if (compares && now && before(entry).value_or(std::nullopt) == now) {
      touched.insert(path);
    }
    change.withheld = now && policy.holds_secret(*now);
    change.is_secret = change.withheld || is_users_credential_file(origin_, path);
    if (is_late()) {
      return too_much_for_a_glance();
    }
  }
  std::erase_if(changes, [&](const auto& entry) { return touched.contains(entry.first); });
  findings_.changes = select_changes(std::move(changes), {}, origin_.unseen, policy);
  for (const auto& entry : origin_.legacy.carried) {
    if (findings_.changes.insert(entry).second) {
      carried_.insert(entry.first);
    }
  }
  return Done{};
}

Result<Contents> LiveChanges::contents(const ChangeEntry& entry) const {
  if (is_late()) {
    return too_much_for_a_glance();
  }
  if (carried_.contains(entry.first)) {
    return archived_contents(layer_.base(), entry.second);
  }
  return before(entry).map([&](std::optional<std::string> earlier) {
    return Contents{std::move(earlier), after(entry)};
  });
}

// The sources are tried in the order in which the archive will try them.
Result<std::optional<std::string>> LiveChanges::before(const ChangeEntry& entry) const {
  const auto& [path, change] = entry;
  if (!has_contents(change.before) || is_too_large_to_show(change)) {
    return std::nullopt;
  }
  if (const auto shown = origin_.legacy.shown.find(path); shown != origin_.legacy.shown.end()) {
    if (auto bytes = all_of_file(open_regular_file(layer_.base().before(shown->second)))) {
      return bytes;
    }
  }
  if (const auto file = origin_.request.folder / path; stat_entry(file) == change.before) {
    auto bytes =
        change.before.kind == Kind::link ? link_text(file) : all_of_file(open_without_links(file));
    if (bytes && stat_entry(file) == change.before) {
      return bytes;
    }
  }
  return saved_contents(layer_, origin_, path);
}

std::optional<std::string> LiveChanges::after(const ChangeEntry& entry) const {
  const auto& [path, change] = entry;
  if (!has_contents(change.after) || is_too_large_to_show(change)) {
    return std::nullopt;
  }
  const Fd file = open_job_entry(origin_, path, change.after.kind);
  return file && change.after.kind == Kind::link ? link_text("", file.get()) : all_of_file(file);
}

}  // namespace troupe::layers
