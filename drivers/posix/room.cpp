#include "drivers/posix/room.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <sys/statvfs.h>

#include "drivers/posix/kernel_text.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t floor_share = 20;

// CgroupFiles names the files in which one version of cgroups shows its use of memory.
struct CgroupFiles {
  const char* membership;  // This text comes before the group's path in /proc/self/cgroup.
  const char* root;
  const char* limit;
  const char* usage;
  // These lines of memory.stat count memory that can be reclaimed.
  std::array<const char*, 3> droppable;
};

constexpr std::array cgroup_versions{
    CgroupFiles{"0::/",
                "/sys/fs/cgroup",
                "memory.max",
                "memory.current",
                {"active_file ", "inactive_file ", "slab_reclaimable "}},
    CgroupFiles{":memory:/",
                "/sys/fs/cgroup/memory",
                "memory.limit_in_bytes",
                "memory.usage_in_bytes",
                {"total_active_file ", "total_inactive_file ", "slab_reclaimable "}}};

struct Cgroup {
  fs::path folder;
  const CgroupFiles* files;

  [[nodiscard]] std::optional<std::int64_t> number(const char* name) const {
    return leading_number(kernel_text(folder / name));
  }
};

// Returns this process's groups, and those above them, that may use less than the machine has.
std::vector<Cgroup> find_limited_cgroups(std::int64_t machine_total) {
  const auto memberships = kernel_text("/proc/self/cgroup");
  std::vector<Cgroup> groups;
  for (const auto& files : cgroup_versions) {
    const auto found = memberships.find(files.membership);
    if (found == std::string::npos) {
      continue;
    }
    const auto start = memberships.find('/', found) + 1;
    fs::path path = memberships.substr(start, memberships.find('\n', start) - start);
    for (bool more = true; more; path = path.parent_path()) {
      Cgroup group{files.root / path, &files};
      if (group.number(files.limit).value_or(machine_total) < machine_total) {
        groups.push_back(std::move(group));
      }
      more = path.has_relative_path();
    }
  }
  return groups;
}

std::optional<Room> room_in(const Cgroup& group) {
  const auto limit = group.number(group.files->limit);
  const auto usage = group.number(group.files->usage);
  if (!limit || !usage) {
    return std::nullopt;
  }
  const auto stat = kernel_text(group.folder / "memory.stat");
  auto free = *limit - *usage;
  for (const char* key : group.files->droppable) {
    free += number_at(stat, key).value_or(0);
  }
  return room_in_bytes(*limit, std::clamp<std::int64_t>(free, 0, *limit));
}

}  // namespace

Room room_in_bytes(std::int64_t total, std::int64_t free) {
  return {total, free, std::min<std::int64_t>(total / floor_share, 512 << 20)};
}

Room room_in_inodes(std::int64_t total, std::int64_t free) {
  return {total, free, std::min<std::int64_t>(total / floor_share, 5000)};
}

DiskRoom disk_room(const fs::path& folder) {
  struct statvfs facts{};
  if (::statvfs(folder.c_str(), &facts) != 0) {
    return {};
  }
  // Some network file systems claim to have as much as the type can hold.
  const auto amount = [](std::uint64_t count, std::uint64_t unit) {
    constexpr std::uint64_t most = 1ULL << 60;
    return static_cast<std::int64_t>(std::min(count, most / std::max<std::uint64_t>(unit, 1)) *
                                     unit);
  };
  return {.bytes = room_in_bytes(amount(facts.f_blocks, facts.f_frsize),
                                 amount(facts.f_bavail, facts.f_frsize)),
          .inodes = room_in_inodes(amount(facts.f_files, 1), amount(facts.f_favail, 1))};
}

Room memory_room() {
  const auto info = kernel_text("/proc/meminfo");
  if (!number_at(info, "MemAvailable:")) {
    return {};
  }
  auto tightest = room_in_bytes(bytes_at(info, "MemTotal:") + bytes_at(info, "SwapTotal:"),
                                bytes_at(info, "MemAvailable:") + bytes_at(info, "SwapFree:"));
  static const auto groups = find_limited_cgroups(tightest.total);
  for (const auto& group : groups) {
    const auto room = room_in(group);
    if (room && room->free - room->low_mark() < tightest.free - tightest.low_mark()) {
      tightest = *room;
    }
  }
  return tightest;
}

// The line ends in "RUNNABLE/ALL LAST_PID". An emulated kernel may say 0 there.
std::optional<std::int64_t> threads_on_machine() {
  const auto load = kernel_text("/proc/loadavg");
  const auto threads = leading_number(std::string_view(load).substr(load.find('/') + 1));
  return threads > 0 ? threads : std::nullopt;
}

}  // namespace troupe
