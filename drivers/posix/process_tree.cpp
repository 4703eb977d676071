#include "drivers/posix/process_tree.hpp"

#include <charconv>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <string_view>

#include <unistd.h>

#include "drivers/posix/files.hpp"

namespace troupe {
namespace {

using ChildrenByParent = std::multimap<pid_t, pid_t>;

std::optional<pid_t> leading_pid(std::string_view text) {
  pid_t pid = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), pid);
  return parsed.ec == std::errc() ? std::optional(pid) : std::nullopt;
}

// The line is "PID (NAME) STATE PARENT ...", and the name may hold anything.
std::optional<pid_t> parent_in(std::string_view stat) {
  const auto name_end = stat.rfind(") ");
  if (name_end == std::string_view::npos || stat.size() < name_end + 4) {
    return std::nullopt;
  }
  return leading_pid(stat.substr(name_end + 4));
}

// Zombies are kept: a process whose first thread has ended looks like one while others still run.
ChildrenByParent all_processes() {
  ChildrenByParent processes;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    if (const auto pid = leading_pid(entry->path().filename().native())) {
      const auto stat = read_regular_file(entry->path() / "stat", 256).value_or("");
      if (const auto parent = parent_in(stat)) {
        processes.emplace(*parent, *pid);
      }
    }
  }
  return processes;
}

std::set<pid_t> with_descendants(std::vector<pid_t> pending, const ChildrenByParent& processes) {
  std::set<pid_t> found;
  while (!pending.empty()) {
    const pid_t pid = pending.back();
    pending.pop_back();
    if (found.insert(pid).second) {
      for (auto [child, last] = processes.equal_range(pid); child != last; ++child) {
        pending.push_back(child->second);
      }
    }
  }
  return found;
}

bool started_with(pid_t pid, const std::string& variable) {
  constexpr std::size_t max_environment = 4UL << 20;
  const auto all = read_regular_file("/proc/" + std::to_string(pid) + "/environ", max_environment);
  return all && ('\0' + *all).find('\0' + variable + '\0') != std::string::npos;
}

// Its pid in each namespace that it is in, from the outermost.
std::vector<pid_t> pids_of(pid_t pid) {
  constexpr std::string_view key = "\nNSpid:";
  const auto status =
      read_regular_file("/proc/" + std::to_string(pid) + "/status", 1UL << 20).value_or("");
  const auto line = status.find(key);
  std::istringstream numbers(line == std::string::npos ? "" : status.substr(line + key.size()));
  std::vector<pid_t> pids;
  while (numbers >> pid) {
    pids.push_back(pid);
  }
  return pids;
}

}  // namespace

std::optional<pid_t> inner_pid(pid_t pid) {
  static const auto depth = pids_of(::getpid()).size();
  const auto pids = pids_of(pid);
  return pids.size() > depth ? std::optional(pids[depth]) : std::nullopt;
}

std::vector<pid_t> descendants_of(pid_t root) {
  auto tree = with_descendants({root}, all_processes());
  tree.erase(root);
  return {tree.begin(), tree.end()};
}

std::vector<pid_t> processes_marked(const std::string& variable) {
  const auto processes = all_processes();
  std::vector<pid_t> marked;
  for (const auto& [parent, pid] : processes) {
    if (started_with(pid, variable)) {
      marked.push_back(pid);
    }
  }
  const auto trees = with_descendants(marked, processes);
  return {trees.begin(), trees.end()};
}

}  // namespace troupe
