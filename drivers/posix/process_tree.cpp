#include "drivers/posix/process_tree.hpp"

#include <charconv>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <string_view>
#include <thread>

#include <sys/wait.h>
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

std::optional<std::string> read_proc(pid_t pid, const char* name, std::size_t limit = 4UL << 20) {
  return read_regular_file("/proc/" + std::to_string(pid) + '/' + name, limit);
}

std::vector<pid_t> all_pids() {
  std::vector<pid_t> pids;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    if (const auto pid = leading_pid(entry->path().filename().native())) {
      pids.push_back(*pid);
    }
  }
  return pids;
}

// Zombies are kept: a process whose first thread has ended looks like one while others still run.
ChildrenByParent all_processes() {
  ChildrenByParent processes;
  for (const pid_t pid : all_pids()) {
    if (const auto parent = parent_in(read_proc(pid, "stat", 256).value_or(""))) {
      processes.emplace(*parent, pid);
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

bool is_listed(const std::string& text, const std::string& list) {
  return ('\0' + list).find('\0' + text + '\0') != std::string::npos;
}

enum class Marking : std::uint8_t { marked, unmarked, ended, within_exec };

Marking marking_of(pid_t pid, const std::string& variable) {
  const auto environment = read_proc(pid, "environ");
  if (environment && !environment->empty()) {
    return is_listed(variable, *environment) ? Marking::marked : Marking::unmarked;
  }
  // The fields after the name start at the third, by the numbers of proc(5).
  const auto stat = read_proc(pid, "stat").value_or("");
  std::istringstream line(stat.substr(stat.rfind(')') + 1));
  const std::vector<std::string> fields(std::istream_iterator<std::string>(line), {});
  constexpr std::size_t vsize = 23 - 3;
  constexpr std::size_t env_start = 50 - 3;
  constexpr std::size_t env_end = 51 - 3;
  if (fields.size() <= env_end || fields[vsize] == "0") {
    return Marking::ended;
  }
  const bool has_none = fields[env_end] != "0" && fields[env_end] == fields[env_start];
  return !environment || has_none ? Marking::unmarked : Marking::within_exec;
}

// One scan can miss a process: its parent may fork and end after the list was made, and during an
// exec it shows no environment. So the search repeats until a scan has met with neither case.
std::vector<pid_t> find_marked(const std::string& variable) {
  constexpr int max_scans = 200;
  std::vector<pid_t> marked;
  std::set<pid_t> settled;
  bool in_doubt = true;
  for (int scan = 0; in_doubt && marked.empty() && scan < max_scans; ++scan) {
    in_doubt = false;
    for (const pid_t pid : all_pids()) {
      if (!settled.insert(pid).second) {
        continue;
      }
      switch (marking_of(pid, variable)) {
        case Marking::marked: marked.push_back(pid); break;
        case Marking::unmarked: break;
        case Marking::within_exec:
          settled.erase(pid);
          std::this_thread::sleep_for(std::chrono::milliseconds(1));
          [[fallthrough]];
        case Marking::ended: in_doubt = true;
      }
    }
  }
  return marked;
}

// Returns the process's pid in each namespace that it is in, from the outermost.
std::vector<pid_t> pids_of(pid_t pid) {
  constexpr std::string_view key = "\nNSpid:";
  const auto status = read_proc(pid, "status").value_or("");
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
  auto marked = find_marked(variable);
  if (marked.empty()) {
    return {};
  }
  const auto trees = with_descendants(std::move(marked), all_processes());
  return {trees.begin(), trees.end()};
}

bool has_argument(pid_t pid, const std::string& argument) {
  return is_listed(argument, read_proc(pid, "cmdline").value_or(""));
}

// Every orphan passes to a subreaper, so no descendant is left once no child is.
void kill_descendants() {
  siginfo_t any{};
  while (::waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) == 0) {
    for (const pid_t pid : descendants_of(::getpid())) {
      ::kill(pid, SIGKILL);
    }
    ::wait(nullptr);
    while (::waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
}

}  // namespace troupe
