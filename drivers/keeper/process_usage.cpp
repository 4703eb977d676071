#include "drivers/keeper/process_usage.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "drivers/posix/kernel_text.hpp"
#include "drivers/posix/process_tree.hpp"

namespace troupe {
namespace {

std::string in_proc(pid_t pid, const char* name) {
  return "/proc/" + std::to_string(pid) + '/' + name;
}

struct Memory {
  std::int64_t own = 0;
  std::int64_t shared = 0;  // These bytes are mapped from /dev/shm and the like.

  [[nodiscard]] std::int64_t sum() const { return own + shared; }
};

struct Status {
  pid_t parent = 0;
  std::pair<std::int64_t, std::int64_t> layout;  // The sizes of its address space and mapped files.
  Memory resident;
};

Status status_of(pid_t pid) {
  const auto text = kernel_text(in_proc(pid, "status"));
  return {.parent = static_cast<pid_t>(number_at(text, "PPid:").value_or(0)),
          .layout = {bytes_at(text, "VmSize:"), bytes_at(text, "RssFile:")},
          .resident = {.own = bytes_at(text, "RssAnon:") + bytes_at(text, "VmSwap:"),
                       .shared = bytes_at(text, "RssShmem:")}};
}

// Divides each page among the processes that map it. The kernel walks all pages to say this.
std::optional<Memory> share_of(pid_t pid) {
  const auto text = read_regular_file(in_proc(pid, "smaps_rollup"), 4096);
  if (!text && errno != EACCES && errno != EPERM) {
    return Memory{};  // The process has ended.
  }
  if (!text || !number_at(*text, "Pss_Anon:")) {
    return std::nullopt;
  }
  return Memory{.own = bytes_at(*text, "Pss_Anon:") + bytes_at(*text, "SwapPss:"),
                .shared = bytes_at(*text, "Pss_Shmem:")};
}

// Between vfork and exec, a child reports all of its parent's memory as its own.
bool borrows_memory(const Status& child, const std::map<pid_t, Status>& all) {
  const auto parent = all.find(child.parent);
  return parent != all.end() && parent->second.layout == child.layout;
}

Memory mapped_memory(const Processes& processes) {
  std::map<pid_t, Status> all;
  std::int64_t resident = 0;
  for (const pid_t pid : processes) {
    resident += (all[pid] = status_of(pid)).resident.sum();
  }
  Memory total;
  for (const auto& [pid, status] : all) {
    if (borrows_memory(status, all)) {
      continue;
    }
    // A process that holds nearly everything shares little, and its pages take longest to walk.
    const bool dominates = status.resident.sum() > resident - (resident / 16);
    const auto memory = dominates ? status.resident : share_of(pid).value_or(status.resident);
    total.own += memory.own;
    total.shared += memory.shared;
  }
  return total;
}

// Counts the files in the tmpfs mounts that bubblewrap and Podman make for a sandbox.
std::int64_t bytes_in_private_tmpfs(pid_t inside) {
  std::map<dev_t, std::int64_t> mounts;
  for (const std::string path : {"/dev", "/dev/shm", "/run", "/var/tmp"}) {
    const Fd folder(
        ::open((in_proc(inside, "root") + path).c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    struct statfs system{};
    struct stat theirs{};
    struct stat ours{};
    if (::fstatfs(folder.get(), &system) == 0 && system.f_type == TMPFS_MAGIC &&
        ::fstat(folder.get(), &theirs) == 0 &&
        (::stat(path.c_str(), &ours) != 0 || ours.st_dev != theirs.st_dev)) {
      mounts[theirs.st_dev] =
          static_cast<std::int64_t>(system.f_blocks - system.f_bfree) * system.f_bsize;
    }
  }
  std::int64_t bytes = 0;
  for (const auto& [device, used] : mounts) {
    bytes += used;
  }
  return bytes;
}

std::int64_t bytes_in_memory_files(const Processes& processes) {
  std::set<std::uint64_t> seen;
  std::int64_t bytes = 0;
  for_each_open_file(processes, [&](const OpenFile& file) {
    std::error_code gone;
    if (file.facts.stx_nlink == 0 &&
        std::filesystem::read_symlink(file.link, gone).native().starts_with("/memfd:") &&
        seen.insert(file.facts.stx_ino).second) {
      bytes += bytes_in(file.facts);
    }
  });
  return bytes;
}

}  // namespace

std::int64_t threads_of(const Processes& processes) {
  std::int64_t threads = 0;
  for (const pid_t pid : processes) {
    threads += number_at(kernel_text(in_proc(pid, "status")), "Threads:").value_or(0);
  }
  return threads;
}

std::int64_t memory_of(const Processes& processes) {
  const auto mapped = mapped_memory(processes);
  const auto first = std::ranges::find(processes, std::optional<pid_t>(1), inner_pid);
  const auto in_files = bytes_in_memory_files(processes) +
                        (first == processes.end() ? 0 : bytes_in_private_tmpfs(*first));
  return mapped.own + std::max(mapped.shared, in_files);  // The same pages may be in both.
}

void for_each_open_file(const Processes& processes,
                        const std::function<void(const OpenFile&)>& visit) {
  for (const pid_t pid : processes) {
    const auto folder = in_proc(pid, "fd/");
    for (const auto& name : names_in(folder).value_or(Names{})) {
      const auto link = folder + name;
      OpenFile file{.link = link.c_str()};
      struct stat descriptor{};
      if (::statx(AT_FDCWD, file.link, AT_STATX_DONT_SYNC, STATX_BASIC_STATS | STATX_BTIME,
                  &file.facts) == 0 &&
          S_ISREG(file.facts.stx_mode) && ::lstat(file.link, &descriptor) == 0) {
        file.for_writing = (descriptor.st_mode & S_IWUSR) != 0;
        visit(file);
      }
    }
  }
}

}  // namespace troupe
