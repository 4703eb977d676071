#include "drivers/state/setup_cache.hpp"

#include <algorithm>
#include <cerrno>
#include <ranges>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "drivers/posix/files.hpp"
#include "drivers/posix/folder_lock.hpp"
#include "drivers/state/caches.hpp"

namespace troupe {
namespace fs = std::filesystem;

namespace {

// A project needs one for each of its rules' settings, and one for the lock file before the latest.
constexpr std::size_t slots_for_a_project = 4;
constexpr std::string_view layer_prefix = "layer-";

// A keeper holds the lock on its folder for life, as does the node while it prepares one.
bool is_locked(const fs::path& link) {
  const Fd folder(::open(link.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return folder && ::flock(folder.get(), LOCK_SH | LOCK_NB) != 0;
}

bool has_users(const fs::path& layer) {
  return std::ranges::any_of(names_in(layer / "users").value_or(Names{}),
                             [&](const auto& name) { return is_locked(layer / "users" / name); });
}

Names layer_names(const fs::path& slot) {
  auto names = names_in(slot).value_or(Names{});
  std::erase_if(names, [](const auto& name) { return !name.starts_with(layer_prefix); });
  return names;
}

std::string project_of(const fs::path& slot) {
  const auto name = slot.filename().string();
  return name.substr(0, name.find('-'));
}

}  // namespace

SetupSlot SetupSlot::at(const Path& state, const std::string& project, const std::string& key) {
  constexpr std::size_t digits = 32;
  return SetupSlot(setups_folder(state) /
                   (project.substr(0, digits) + '-' + key.substr(0, digits)));
}

Result<Fd> SetupSlot::lock() const {
  return make_folder(root_.parent_path())
      .and_then([&](Done) { return make_folder(root_); })
      .and_then([&](Done) { return lock_folder(root_, std::chrono::minutes(30)); });
}

fs::path SetupSlot::layer(Instant begun_at) const {
  constexpr std::size_t digits = 16;  // With leading zeros, names sort as their times do.
  const auto time = std::to_string(std::max(begun_at, Instant()).time_since_epoch().count());
  return root_ / (std::string(layer_prefix).append(digits - time.size(), '0') + time);
}

std::optional<fs::path> SetupSlot::newest_layer(Instant not_before) const {
  const auto names = layer_names(root_);
  if (names.empty() || root_ / *names.rbegin() < layer(not_before)) {
    return std::nullopt;
  }
  return root_ / *names.rbegin();
}

Result<Done> SetupSlot::pin(const Path& layer, const AttemptFolder& attempt) const {
  const auto users = layer / "users";
  for (const auto& name : names_in(users).value_or(Names{})) {
    if (!is_locked(users / name)) {
      ::unlink((users / name).c_str());
    }
  }
  ::utimensat(AT_FDCWD, root_.c_str(), nullptr, 0);  // A cache's time is that of its last use.
  return make_folder(users).and_then([&](Done) -> Result<Done> {
    const auto link = users / attempt.root().filename();
    if (::symlink(attempt.root().c_str(), link.c_str()) != 0 && errno != EEXIST) {
      return system_failure("create " + link.string());
    }
    return Done{};
  });
}

bool SetupSlot::is_in_use() const {
  return is_locked(builder()) || std::ranges::any_of(layer_names(root_), [&](const auto& name) {
           return has_users(root_ / name);
         });
}

// A layer is renamed before it is removed, so that no half of one is ever used.
void SetupSlot::prune() const {
  const auto removed = root_ / "removed";
  const auto names = layer_names(root_);
  for (const auto& name : names | std::views::reverse | std::views::drop(1)) {
    if (!has_users(root_ / name) && remove_tree(removed) &&
        ::rename((root_ / name).c_str(), removed.c_str()) == 0) {
      static_cast<void>(remove_tree(removed));
    }
  }
  auto others = list_caches(root_.parent_path().parent_path());
  std::erase_if(others, [&](const Cache& cache) {
    return cache.kind != CacheKind::setup || cache.folder == root_ ||
           project_of(cache.folder) != project_of(root_);
  });
  std::ranges::sort(others, std::greater{}, &Cache::used_at);
  for (const auto& cache : others | std::views::drop(slots_for_a_project - 1)) {
    static_cast<void>(remove_cache(cache));
  }
}

}  // namespace troupe
